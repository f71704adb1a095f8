-- An aggregate directly above a table scan reads the stored tuples. The result must equal that of
-- the whole-row values that PostgreSQL builds.
BEGIN;
SET LOCAL jit = off;
SELECT plan(15);

CREATE TABLE stored AS
SELECT i AS k, 'gone' AS dropped, nullif(i % 7, 3) AS n, 'c' || i % 5 AS c, (i % 11)::real AS x, i % 3 AS g,
       i % 7 + i % 5 > 5 AS y
FROM generate_series(1, 400) i;
CREATE INDEX ON stored (k);
ALTER TABLE stored DROP dropped, ADD added integer DEFAULT 4, ALTER c SET STORAGE EXTERNAL;
UPDATE stored SET added = k % 9, y = k % 9 > 4 WHERE k % 2 = 0;
UPDATE stored SET c = repeat('long', 1000) WHERE k % 10 = 0;

-- Asserts that the plan matches `plan_pattern`, and that the query has the same result when OFFSET 0
-- forces PostgreSQL to build each whole-row value.
CREATE FUNCTION assert_same_result(select_list text, source text, group_by text, plan_pattern text)
RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
  direct_query text := format('SELECT %s FROM %s %s', select_list, source, group_by);
  subquery_query text := format('SELECT %s FROM (SELECT t, g FROM %s OFFSET 0) s %s', select_list, source, group_by);
BEGIN
  RETURN NEXT matches(get_plan(direct_query), plan_pattern, 'the plan contains ' || plan_pattern);
  RETURN NEXT set_eq(direct_query, subquery_query,
plan_pattern || ': stored tuples give the same result');
END $$;
\set model 'dtree.train_classifier(t, ''y'', ''{"ccp_alpha": 0}'')'
CREATE TABLE stored_model AS SELECT :model AS model FROM stored t;

SELECT assert_same_result(:'model' || ', array_agg(t)::text', 'stored t', '', 'Seq Scan');
SELECT assert_same_result(:'model', 'stored t', '', 'Seq Scan');
SELECT assert_same_result('dtree.evaluate((TABLE stored_model), t)', 'stored t', '', 'Seq Scan');
SELECT assert_same_result(:'model', 'stored t TABLESAMPLE BERNOULLI (50) REPEATABLE (1)', '', 'Sample Scan');
SET LOCAL enable_sort = off;
SELECT assert_same_result('g, ' || :'model', 'stored t', 'GROUP BY g', 'Hashed');
SET LOCAL enable_seqscan = off;
SET LOCAL enable_indexscan = off;
SELECT assert_same_result(:'model', 'stored t WHERE k > 50', '', 'Bitmap Heap Scan');
SET LOCAL enable_indexscan = on;
SET LOCAL enable_bitmapscan = off;
SELECT assert_same_result(:'model', 'stored t WHERE k > 50', '', 'Index Scan');
SELECT results_eq(
  format('SELECT (SELECT %s FROM stored t WHERE k > min_key) FROM unnest(ARRAY[0, 99, 200]) min_key',
         :'model'),
  format(
    'SELECT (SELECT %s FROM (SELECT t FROM stored t WHERE k > min_key OFFSET 0) s) FROM unnest(ARRAY[0, 99, 200]) min_key',
    :'model'),
  'a rescan gives the same result');

SELECT * FROM finish();
ROLLBACK;
