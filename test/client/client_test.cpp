// Behavior that needs a real client: binary values, parameters, notices, concurrent sessions and
// query cancellation.
#include <gtest/gtest.h>

#include <array>
#include <cstdlib>
#include <future>
#include <regex>
#include <thread>

#include "connection.h"

namespace dtree::test {
namespace {

constexpr const char* kApplicant = R"({"income": 60000, "credit_history": true})";

TEST(Client, ModelRoundTripsInBinaryFormat) {
  const Connection db;
  const std::string model = db.execute("SELECT approval_model FROM models", {}, true);
  EXPECT_EQ(model.substr(1, 5), "DTREE");
  EXPECT_EQ(db.execute("SELECT approval_model = $1 FROM models", {{model, true}}), "t");
  EXPECT_EQ(db.execute("SELECT dtree.predict($1, $2::jsonb)", {{model, true}, {kApplicant}}),
            "true");
}

TEST(Client, UntypedParametersAreAccepted) {
  const Connection db;
  EXPECT_EQ(db.execute("SELECT dtree.predict_proba(approval_model, $1::jsonb, $2) FROM models",
                       {{kApplicant}, {"true"}}),
            "1");
  EXPECT_EQ(db.execute("SELECT count_leaves(dtree.train_classifier(l, $1, $2)) FROM loans l",
                       {{"approved"}, {R"({"max_depth": 1})"}}),
            "2");
}

TEST(Client, PreparedStatementUsesUpdatedModel) {
  const Connection reader;
  const Connection writer;
  writer.execute("CREATE TABLE current_model AS SELECT NULL::bytea AS model");
  reader.execute(
      "SET plan_cache_mode = force_generic_plan;"
      "PREPARE score(integer) AS SELECT dtree.predict_value(model, ROW($1)) FROM current_model");
  // A small model is stored inline and a large one in the TOAST table.
  for (const char* max_x : {"2", "2", "5000", "5000"}) {
    const std::string offset = writer.execute("SELECT txid_current()");
    writer.execute(
        "UPDATE current_model SET model = fit_regressor($1)",
        {{"SELECT x, x + " + offset + " AS y FROM generate_series(0, " + max_x + ") x"}});
    EXPECT_EQ(reader.execute("EXECUTE score(0)"), offset);
  }
  writer.execute("DROP TABLE current_model");
}

TEST(Client, OneNoticeListsExcludedColumns) {
  const Connection db;
  db.execute("SET client_min_messages = notice");
  db.execute("SELECT dtree.train_classifier(l, 'approved') FROM loans l GROUP BY age");
  ASSERT_EQ(db.notices().size(), 1);
  EXPECT_NE(db.notices()[0].find(R"("id" (it is a key))"), std::string::npos);
}

TEST(Client, NoticeReportsNumericTextColumn) {
  const Connection db;
  db.execute("SET client_min_messages = notice");
  const std::string rows = "$$SELECT age::text, approved AS y FROM loans$$";
  db.execute("SELECT fit_classifier(" + rows + R"(, '{"categorical": ["age"]}'))");
  db.execute("SELECT fit_classifier(" + rows + ")");
  ASSERT_EQ(db.notices().size(), 1);
  EXPECT_NE(db.notices()[0].find(R"("age" (its text reads as numbers)"), std::string::npos);
}

TEST(Client, OnlyLongTrainingReportsProgress) {
  const Connection db;
  db.execute("SET client_min_messages = notice; SET dtree.max_threads = 1");
  db.execute("SELECT fit_classifier('SELECT x, x % 2 AS y FROM generate_series(1, 100) x')");
  EXPECT_TRUE(db.notices().empty());
  db.execute("SET statement_timeout = '5s'");
  EXPECT_EQ(db.get_sqlstate("SELECT fit_classifier('SELECT random() AS x, random() < 0.5 AS y "
                            "FROM generate_series(1, 200000)', '{\"cv\": 1000}')"),
            "57014");
  ASSERT_EQ(db.notices().size(), 1);
  EXPECT_TRUE(std::regex_search(db.notices()[0], std::regex(R"(cross-validating: \d+% done)")));
}

TEST(Client, TrainingCanBeCancelledAndLeavesNoThread) {
  const Connection db;
  const Connection observer;
  db.execute("SET dtree.max_threads = 3");
  const std::string thread_count_query =
      "SELECT count(*) FROM pg_ls_dir('/proc/" + std::to_string(PQbackendPID(db.get())) + "/task')";
  const std::unique_ptr<PGcancel, decltype(&PQfreeCancel)> cancel(PQgetCancel(db.get()),
                                                                  PQfreeCancel);
  auto training = std::async([&] {
    return db.get_sqlstate(
        "SELECT fit_classifier('SELECT x, -x AS z, x % 2 AS y FROM generate_series(1, 2000000) "
        "x')");
  });
  while (observer.execute(thread_count_query) == "1") {
    ASSERT_EQ(training.wait_for(std::chrono::milliseconds(5)), std::future_status::timeout);
  }
  std::array<char, 256> error_buffer{};
  ASSERT_EQ(PQcancel(cancel.get(), error_buffer.data(), error_buffer.size()), 1);
  EXPECT_EQ(training.get(), "57014");
  EXPECT_EQ(db.execute(thread_count_query), "1");
}

TEST(Client, ModelIsIndependentOfServerEncoding) {
  const Connection utf8;
  utf8.execute("CREATE DATABASE latin TEMPLATE template0 ENCODING LATIN1 LOCALE 'C'");
  const Connection latin("dbname=latin client_encoding=UTF8");
  latin.execute("CREATE EXTENSION dtree");
  const std::string training =
      R"(SELECT dtree.train_classifier(t, 'y') FROM (VALUES ('é', 'ü'), ('e', 'u')) t("größe", y))";
  const Parameter model{utf8.execute(training, {}, true), true};
  EXPECT_EQ(latin.execute(training, {}, true), model.bytes);
  EXPECT_EQ(latin.execute(R"(SELECT dtree.explain($1, '{"größe": "é"}'))", {model}),
            R"("größe" = 'é' -> y = ü (100% of 1 row))");
  const Parameter greek_model{
      utf8.execute("SELECT fit_classifier($$SELECT 1 AS x, 'λ' AS y$$)", {}, true), true};
  EXPECT_EQ(latin.get_sqlstate("SELECT dtree.predict(decode('" +
                               utf8.execute("SELECT encode($1, 'hex')", {greek_model}) +
                               "', 'hex'), ROW(1))"),
            "22P05");
}

TEST(Client, NonSuperuserOwnerCanCreateAndDropExtension) {
  Connection().execute("CREATE ROLE database_owner LOGIN");
  Connection().execute("CREATE DATABASE owned OWNER database_owner");
  const Connection db("dbname=owned user=database_owner");
  db.execute("CREATE SCHEMA dtree");
  EXPECT_EQ(db.get_sqlstate("CREATE EXTENSION dtree"), "42P06");
  db.execute(
      "DROP SCHEMA dtree; CREATE DOMAIN public.bytea AS integer; CREATE DOMAIN pg_temp.text AS "
      "integer;"
      "SET search_path = pg_temp, public, pg_catalog; CREATE EXTENSION dtree");
  EXPECT_EQ(
      db.execute("SELECT dtree.predict(dtree.train_classifier(t, 'y'), ROW(2)) FROM (VALUES (1, "
                 "'a'), (2, 'b')) t(x, y)"),
      "b");
  db.execute("DROP EXTENSION dtree");
  EXPECT_EQ(db.execute("SELECT count(*) FROM pg_namespace WHERE nspname = 'dtree'"), "0");
}

TEST(Client, ScoringObjectsSurviveDumpAndRestore) {
  Connection().execute("CREATE DATABASE original");
  Connection().execute("CREATE DATABASE restored");
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread runs
  ASSERT_EQ(
      std::system("psql -X -q -v ON_ERROR_STOP=1 -d original -f test/client/dump_objects.sql && "
                  "pg_dump -Fc original | pg_restore -e -d restored"),
      0);
  for (const char* connection_string : {"dbname=original", "dbname=restored"}) {
    const Connection db(connection_string);
    db.execute(
        "INSERT INTO items (x, kind) VALUES (900, 'a'); REFRESH MATERIALIZED VIEW "
        "materialized_report");
    EXPECT_EQ(db.execute("SELECT (generated, triggered) FROM items WHERE x = 900"), "(t,true)");
    EXPECT_EQ(db.execute("SELECT r FROM report r WHERE x = 900"),
              R"x((900,true,1,false,"x > 50.5 → y = true (100% of 50 rows)"))x");
    EXPECT_EQ(db.execute("SELECT count(*) FROM materialized_report WHERE label = 'true'"), "51");
    const std::string index_query =
        "SELECT count(*) FROM items i WHERE dtree.leaf(get_model(), i) = 2";
    EXPECT_EQ(db.execute("SET enable_seqscan = off;" + index_query), "51");
    EXPECT_NE(db.execute("EXPLAIN (FORMAT JSON) " + index_query).find("Index Cond"),
              std::string::npos);
  }
}

}  // namespace
}  // namespace dtree::test
