-- The planner expands a row into its columns only where that cannot change the result.
BEGIN;
SELECT plan(54);
SET LOCAL dtree.enable_row_expansion = on;
SELECT approval_model FROM models \gset

-- Asserts whether the plan expands the row, and that the query gives the expected rows both with
-- and without expansion.
CREATE FUNCTION assert_expansion(query text, is_expanded boolean, expected text, name text)
RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
  RETURN NEXT is(get_plan(query) ~ 'score_fields', is_expanded,
name || ': the plan expands the row only if expected');
  RETURN NEXT bag_eq(query, expected, name || ': the rows are correct');
  SET LOCAL dtree.enable_row_expansion = off;
  RETURN NEXT doesnt_match(get_plan(query), 'score_fields',
name || ': the setting disables expansion');
  RETURN NEXT bag_eq(query, expected, name || ': the rows are correct without expansion');
  SET LOCAL dtree.enable_row_expansion = on;
END $$;

CREATE VIEW loan_view AS TABLE loans;
SELECT assert_expansion(format('SELECT l.id, dtree.predict(%s, %s, NULL::boolean) FROM %s', model, argument,
                               source),
                        is_expanded, 'SELECT id, approved FROM loans', argument || ' from ' || source)
FROM (VALUES ('approval_model', 'l', 'loans l, models', true),
             ('(SELECT approval_model FROM models)', 'l', 'loans l', true),
             ('approval_model', 'l', 'loan_view l, models', true),
             ('approval_model', 'l', '(TABLE loans OFFSET 0) l, models', true),
             ('approval_model', 'ROW(age, income, credit_history, purpose)', 'loans l, models', true),
             ('approval_model', 'l', 'loans l LEFT JOIN models ON true', true),
             ('approval_model', 'l', 'models LEFT JOIN loans l ON true', false),
             ('approval_model', 'l', 'loans l FULL JOIN models ON true', false),
             ('approval_model', 'l',
              'loans l, models WHERE id > 0 OR EXISTS (SELECT FROM loans o WHERE o.age = l.id)',
              false)) v(model, argument, source, is_expanded);

-- The outer query has a whole row with the same range table index as the row inside EXISTS.
CREATE TABLE digits AS SELECT i AS k, i % 10 AS a, 9 - i % 10 AS b FROM generate_series(1, 20) i;
ANALYZE digits;
SELECT fit_classifier('SELECT a, a > 6 AS y FROM digits') AS digit_model \gset
SELECT format($$
  SELECT array_agg(u.k ORDER BY u.k) FILTER (WHERE is_large), count(o)
  FROM (SELECT 1 AS k, 2 AS b, 3 AS a OFFSET 0) o,
       (SELECT k, EXISTS (SELECT FROM (SELECT k, a, b FROM digits) i
                         WHERE i.k = x.k AND dtree.predict(%L, i) = 'true') AS is_large
        FROM digits x UNION ALL SELECT 0, false) u$$, :'digit_model') AS exists_in_union \gset
SELECT results_eq(:'exists_in_union', 'VALUES (ARRAY[7, 8, 9, 17, 18, 19], 21::bigint)',
                  'a row inside EXISTS inside UNION ALL is not confused with an outer row');
-- A view does not store the query text locations that distinguish the two rows.
CREATE VIEW exists_in_union AS :exists_in_union;
SELECT results_eq('TABLE exists_in_union', 'VALUES (ARRAY[7, 8, 9, 17, 18, 19], 21::bigint)',
                  'the same query gives the same result as a view');

CREATE TABLE documents AS
SELECT income, credit_history, approved, repeat(md5(id::text), 900) AS body
FROM loans WHERE id < 10;
ALTER TABLE documents ALTER body SET STORAGE EXTERNAL;
UPDATE documents SET body = body || '.';
CREATE FUNCTION count_toast_reads(query text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
  toast_table oid := (SELECT reltoastrelid FROM pg_class WHERE oid = 'documents'::regclass);
  initial_count bigint := pg_stat_get_xact_blocks_fetched(toast_table);
BEGIN
  EXECUTE query;
  RETURN pg_stat_get_xact_blocks_fetched(toast_table) - initial_count;
END $$;
\set score_documents 'SELECT dtree.predict(approval_model, d) FROM documents d, models'
SELECT is(count_toast_reads(:'score_documents'), 0::bigint,
          'an expanded row fetches no unused out-of-line value');
SET LOCAL dtree.enable_row_expansion = off;
SELECT cmp_ok(count_toast_reads(:'score_documents'), '>', 0::bigint,
              'an unexpanded row fetches its out-of-line values');
SET LOCAL dtree.enable_row_expansion = on;

SELECT format('CREATE TABLE wide AS SELECT i AS k, %s, i > 4 AS y FROM generate_series(1, 9) i',
              string_agg(format('i * %s AS x%s', (n = 250)::integer, n), ', ')) FROM generate_series(1, 900) n \gexec
CREATE TABLE wide_model AS SELECT fit_classifier('TABLE wide', '{"exclude": ["k"]}') AS model;
SELECT assert_expansion('SELECT k, dtree.predict(model, w, y) FROM wide w, wide_model', false,
                        'SELECT k, y FROM wide', 'more columns than a function has arguments');
SELECT results_eq($$SELECT DISTINCT p.feature, c.feature, f.feature
                    FROM wide w, wide_model, dtree.explain_path(model, w) p,
                         dtree.contributions(model, w, y) c, dtree.counterfactual(model, w, true) f
                    WHERE step = 1 AND rank = 1$$,
                  $$VALUES ('x250', 'x250', 'x250')$$, 'set-returning functions take a wide row');
SELECT assert_expansion($$SELECT dtree.predict(model, a) = dtree.predict(model, b),
                                 rank() OVER (ORDER BY a.x1)
                          FROM wide_model, wide a JOIN wide b USING (k)$$,
                        false, 'SELECT true, 1::bigint FROM wide',
                        'a join with more columns than a tuple can hold');

SELECT assert_error(
  format(
    'SELECT dtree.score_fields(approval_model, %s, NULL::text, NULL, NULL, 1, 2, true, ''a'') FROM models',
    function),
  '22023', 'score_fields is internal')
FROM unnest(ARRAY['NULL', '0', $$'length(text)'$$, $$'dtree.info(bytea)'$$,
                  $$'dtree.leaf(bytea, "any")'$$]) function;

SELECT * FROM finish();
ROLLBACK;
