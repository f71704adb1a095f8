#include "pg/aggregate_state.h"

#include <set>

namespace dtree::pg {
namespace {

// Keeps `estate` in a set for the lifetime of this object. The statement's memory context owns the
// object, so a later statement that reuses the address is not mistaken for this one.
class StatementRegistration {
 public:
  explicit StatementRegistration(const EState* estate) : estate_(estate) {
    registered_estates_.insert(estate);
  }
  ~StatementRegistration() { registered_estates_.erase(estate_); }

  static bool is_registered(const EState* estate) { return registered_estates_.contains(estate); }

 private:
  static inline std::set<const EState*> registered_estates_;
  const EState* estate_;
};

}  // namespace

bool is_first_call_in_statement(FunctionCallInfo fcinfo) {
  const EState* estate = reinterpret_cast<PlanState*>(fcinfo->context)->state;
  if (StatementRegistration::is_registered(estate)) return false;
  make_in_context<StatementRegistration>(estate->es_query_cxt, estate);
  return true;
}

bool is_ungrouped(FunctionCallInfo fcinfo) {
  return IsA(fcinfo->context, AggState) &&
         reinterpret_cast<AggState*>(fcinfo->context)->aggstrategy == AGG_PLAIN;
}

Error make_inconsistent_argument_error(std::string_view subject) {
  return Error(ErrorCode::kInvalidArgument, "{} must be the same for all rows of a group", subject)
      .with_hint("Pass a constant, or add the expression to GROUP BY.");
}

// All aggregates share this deserialfn. It leaves the decoding to combine_states.
DTREE_FUNCTION(aggregate_deserialfn) {
  get_aggregate_context(fcinfo);
  return PG_GETARG_DATUM(0);
}

}  // namespace dtree::pg
