// PostgreSQL passes a partial aggregate state as a bytea, which is limited to 1 GB and is copied
// several times on its way to the leader. A training state holds all collected rows and can be
// larger, so the bytea has two forms, which its first byte distinguishes:
//
//   'i', state   up to kMaxInlineStateBytes, the state is inline
//   'f', path    a larger state is in a temporary file, which the receiver maps with mmap
//
// send_state serializes the state twice: first only to count its bytes, and then directly into the
// bytea or the file. That avoids a second copy of the state in memory.
//
// PostgreSQL's SharedFileSet cannot manage the files, because it must be set up in the plan's
// shared memory segment, to which an aggregate has no access at that time. Instead, each file has
// one of two owners, which removes it:
//
// - A worker that runs its part of a parallel plan may exit before the leader has read its files.
//   It writes them into a directory named after the leader's PID. The leader removes that directory
//   once it has left parallel mode: at the end of the outermost parallel statement, or when that is
//   aborted. For example, the first file of worker 456 under leader 123 is
//   base/pgsql_tmp/pgsql_tmp123.dtree/pgsql_tmp456.dtree.0.
// - Every other file is read by the process that wrote it, as in a partitionwise plan. It belongs
//   to the statement's memory context, which PostgreSQL deletes after both success and failure.
#include "pg/state_transfer.h"

#include <sys/mman.h>

#include "common/error.h"
#include "common/interrupt.h"
#include "common/memory.h"
#include "pg/datum.h"

namespace dtree::pg {
namespace {

constexpr size_t kMaxInlineStateBytes = size_t{1} << 20;
constexpr size_t kWriteChunkBytes = size_t{1} << 20;
constexpr char kInlineTag = 'i';
constexpr char kFileTag = 'f';

using PathBuffer = std::array<char, MAXPGPATH>;

PathBuffer get_temporary_directory() {
  PathBuffer path{};
  TempTablespacePath(path.data(), InvalidOid);
  return path;
}

// At startup, PostgreSQL removes all leftover entries whose names have PG_TEMP_FILE_PREFIX.
PathBuffer get_worker_directory(int leader_pid) {
  PathBuffer path{};
  snprintf(path.data(), path.size(), "%s/%s%d.dtree", get_temporary_directory().data(),
           PG_TEMP_FILE_PREFIX, leader_pid);
  return path;
}

// Cleanup must not be interrupted. HOLD_INTERRUPTS uses ++ on a volatile, which C++20 deprecates.
template <typename Cleanup>
void run_uninterrupted(Cleanup cleanup) {
  InterruptHoldoffCount = InterruptHoldoffCount + 1;
  cleanup();
  InterruptHoldoffCount = InterruptHoldoffCount - 1;
}

// PostgreSQL counts a file toward temp_file_limit only while it is open, so this process keeps a
// separate total of its state files.
size_t total_state_file_bytes = 0;

// Names a state file, and counts it toward temp_file_limit until its statement ends in this
// process. The destructor removes the file unless the leader owns it.
class StateFile {
 public:
  StateFile(size_t size, bool is_owned_by_leader)
      : size_(size), is_owned_by_leader_(is_owned_by_leader) {
    const size_t required_bytes = total_state_file_bytes + size;
    if (temp_file_limit >= 0 && required_bytes > static_cast<size_t>(temp_file_limit) * 1024) {
      throw Error(ErrorCode::kConfigurationLimitExceeded,
                  "partial aggregate states of {} kB exceed temp_file_limit ({} kB)",
                  (required_bytes + 1023) / 1024, temp_file_limit)
          .with_hint(
              "Increase temp_file_limit, or set max_parallel_workers_per_gather to 0 so that no "
              "file is needed.");
    }
    static uint64_t file_count = 0;
    directory_ = is_owned_by_leader ? get_worker_directory(MyProc->lockGroupLeader->pid).data()
                                    : get_temporary_directory().data();
    path_ =
        fmt::format("{}/{}{}.dtree.{}", directory_, PG_TEMP_FILE_PREFIX, MyProcPid, file_count++);
    total_state_file_bytes += size;
  }
  StateFile(const StateFile&) = delete;
  StateFile& operator=(const StateFile&) = delete;
  ~StateFile() {
    total_state_file_bytes -= size_;
    if (!is_owned_by_leader_)
      run_uninterrupted([&] { PathNameDeleteTemporaryFile(path_.c_str(), false); });
  }

  const std::string& path() const { return path_; }

  // The transaction's resource owner closes the file after an error.
  File create_file() const {
    return call_postgres([&] {
      PathNameCreateTemporaryDir(get_temporary_directory().data(), directory_.c_str());
      return PathNameCreateTemporaryFile(path_.c_str(), true);
    });
  }

 private:
  size_t size_;
  bool is_owned_by_leader_;
  std::string directory_;
  std::string path_;
};

void write_state_file(const StateFile& state_file,
                      const std::function<void(ByteWriter&)>& write_state) {
  const std::string& path = state_file.path();
  const File file = state_file.create_file();
  off_t offset = 0;
  const auto write_chunk = [&](std::string_view bytes) {
    check_for_interrupts();
    if (bytes.empty()) return;
    call_postgres([&] {
      if (FileWrite(file, const_cast<char*>(bytes.data()), bytes.size(), offset,
                    WAIT_EVENT_BUFFILE_WRITE) == std::ssize(bytes))
        return;
      ereport(ERROR, errcode_for_file_access(),
              errmsg("could not write to temporary file \"%s\": %m", path.c_str()));
    });
    offset += std::ssize(bytes);
  };
  // Small writes are buffered. Large ones are split, so that interrupts are checked between chunks.
  std::string buffer;
  ByteWriter writer([&](std::string_view bytes) {
    if (buffer.size() + bytes.size() > kWriteChunkBytes) {
      write_chunk(buffer);
      buffer.clear();
    }
    for (; bytes.size() > kWriteChunkBytes; bytes.remove_prefix(kWriteChunkBytes))
      write_chunk(bytes.substr(0, kWriteChunkBytes));
    buffer += bytes;
  });
  write_state(writer);
  write_chunk(buffer);
  call_postgres([&] { FileClose(file); });
}

void read_state_file(const std::string& path, const std::function<void(ByteReader&)>& read_state) {
  size_t size = 0;
  void* mapping = call_postgres([&] {
    const File file = PathNameOpenTemporaryFile(path.c_str(), O_RDONLY);
    const off_t file_size = file < 0 ? -1 : FileSize(file);
    size = static_cast<size_t>(file_size);
    void* address = file_size < 0
                        ? MAP_FAILED
                        : mmap(nullptr, size, PROT_READ, MAP_SHARED, FileGetRawDesc(file), 0);
    if (address == MAP_FAILED)
      ereport(ERROR, errcode_for_file_access(),
              errmsg("could not read temporary file \"%s\": %m", path.c_str()));
    FileClose(file);
    return address;
  });
  const auto unmap = [size](void* start) { munmap(start, size); };
  const std::unique_ptr<void, decltype(unmap)> mapping_guard(mapping, unmap);
  ByteReader reader({static_cast<const char*>(mapping), size});
  read_state(reader);
}

// This is true if remove_worker_files was called in parallel mode, when other workers' files in the
// directory may still be needed.
bool is_removal_pending = false;

// This runs after every parallel statement and every abort, because workers may have written files
// even if the leader never called a function of the aggregate.
void remove_worker_files() {
  is_removal_pending = IsInParallelMode();
  if (is_removal_pending) return;
  run_uninterrupted([] { PathNameDeleteTemporaryDir(get_worker_directory(MyProcPid).data()); });
}

ExecutorEnd_hook_type previous_executor_end_hook = nullptr;

void handle_executor_end(QueryDesc* query_desc) {
  const bool is_parallel = query_desc->plannedstmt->parallelModeNeeded;
  (previous_executor_end_hook != nullptr ? previous_executor_end_hook
                                         : standard_ExecutorEnd)(query_desc);
  if (is_parallel || is_removal_pending) remove_worker_files();
}

// PostgreSQL waits for the workers to exit before it calls either of the next two callbacks.
void handle_transaction_event(XactEvent event, void* /*argument*/) {
  if (event == XACT_EVENT_ABORT || is_removal_pending) remove_worker_files();
}

void handle_subtransaction_event(SubXactEvent event, SubTransactionId /*id*/,
                                 SubTransactionId /*parent_id*/, void* /*argument*/) {
  if (event == SUBXACT_EVENT_ABORT_SUB) remove_worker_files();
}

}  // namespace

Datum send_state(EState* estate, const std::function<void(ByteWriter&)>& write_state) {
  size_t size = 0;
  ByteWriter counting_writer([&](std::string_view bytes) { size += bytes.size(); });
  write_state(counting_writer);
  if (size > kMaxInlineStateBytes) {
    // In a worker, es_query_dsa is set for the leader's plan, but not for a nested statement.
    const bool is_owned_by_leader = IsParallelWorker() && estate->es_query_dsa != nullptr;
    const auto* file = make_in_context<StateFile>(estate->es_query_cxt, size, is_owned_by_leader);
    write_state_file(*file, write_state);
    return make_bytea_datum(kFileTag + file->path());
  }
  char* message = static_cast<char*>(allocate_in_context(VARHDRSZ + 1 + size));
  SET_VARSIZE(message, VARHDRSZ + 1 + size);
  char* output = VARDATA(message);
  *output++ = kInlineTag;
  ByteWriter writer(
      [&](std::string_view bytes) { output = std::copy(bytes.begin(), bytes.end(), output); });
  write_state(writer);
  return PointerGetDatum(message);
}

void receive_state(Datum message, const std::function<void(ByteReader&)>& read_state) {
  const std::string_view bytes = get_bytes(message);
  if (bytes[0] == kFileTag) return read_state_file(std::string(bytes.substr(1)), read_state);
  ByteReader reader(bytes.substr(1));
  read_state(reader);
}

void install_state_file_hooks() {
  previous_executor_end_hook = std::exchange(ExecutorEnd_hook, handle_executor_end);
  RegisterXactCallback(handle_transaction_event, nullptr);
  RegisterSubXactCallback(handle_subtransaction_event, nullptr);
}

}  // namespace dtree::pg
