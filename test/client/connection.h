// A libpq connection to the server that the PG* variables name.
#pragma once

#include <libpq-fe.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace dtree::test {

struct Parameter {
  std::string bytes;
  bool is_binary = false;
};

struct ServerError : std::runtime_error {
  ServerError(const char* message, const char* code)
      : std::runtime_error(message), sqlstate(code != nullptr ? code : "") {}

  std::string sqlstate;
};

class Connection {
 public:
  explicit Connection(const std::string& options = "")
      : connection_(PQconnectdb(options.c_str()), PQfinish) {
    if (PQstatus(get()) != CONNECTION_OK) throw std::runtime_error(PQerrorMessage(get()));
    PQsetNoticeProcessor(
        get(),
        [](void* notices, const char* text) {
          static_cast<std::vector<std::string>*>(notices)->emplace_back(text);
        },
        &notices_);
  }

  PGconn* get() const { return connection_.get(); }
  const std::vector<std::string>& notices() const { return notices_; }

  // Both overloads return the first field of the last result, or "" if it has no rows. They throw
  // ServerError if the statement fails.
  std::string execute(const std::string& sql) const {
    return get_first_field(PQexec(get(), sql.c_str()));
  }

  std::string execute(const std::string& sql, const std::vector<Parameter>& parameters,
                      bool binary_result = false) const {
    std::vector<const char*> values;
    std::vector<int> lengths;
    std::vector<int> formats;
    for (const Parameter& parameter : parameters) {
      values.push_back(parameter.bytes.c_str());
      lengths.push_back(static_cast<int>(parameter.bytes.size()));
      formats.push_back(static_cast<int>(parameter.is_binary));
    }
    return get_first_field(PQexecParams(get(), sql.c_str(), static_cast<int>(values.size()),
                                        nullptr, values.data(), lengths.data(), formats.data(),
                                        static_cast<int>(binary_result)));
  }

  // Executes `sql` and returns the SQLSTATE of its error, or "" if it succeeds.
  std::string get_sqlstate(const std::string& sql) const {
    try {
      execute(sql);
      return "";
    } catch (const ServerError& error) {
      return error.sqlstate;
    }
  }

 private:
  static std::string get_first_field(PGresult* raw_result) {
    const std::unique_ptr<PGresult, decltype(&PQclear)> result(raw_result, PQclear);
    if (PQresultStatus(raw_result) == PGRES_FATAL_ERROR) {
      throw ServerError(PQresultErrorMessage(raw_result),
                        PQresultErrorField(raw_result, PG_DIAG_SQLSTATE));
    }
    if (PQntuples(raw_result) == 0) return "";
    return {PQgetvalue(raw_result, 0, 0), static_cast<size_t>(PQgetlength(raw_result, 0, 0))};
  }

  std::unique_ptr<PGconn, decltype(&PQfinish)> connection_;
  std::vector<std::string> notices_;
};

}  // namespace dtree::test
