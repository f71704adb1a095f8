-- Calls in less common contexts: DISTINCT, rescans, window frames, JIT, cursors and prepared
-- statements. aggregates.sql and scoring.sql cover the common ones.
BEGIN;
SELECT plan(13);

CREATE TABLE duplicated_loans AS SELECT l.* FROM loans l, generate_series(1, 2);
\set options '''{"max_depth": 2, "exclude": ["id"]}'''
SELECT ok(dtree.train_classifier(DISTINCT t, 'approved'::text, :options::jsonb)
          = (SELECT approval_model FROM models),
          'DISTINCT removes duplicate rows before training')
FROM duplicated_loans t;
-- PostgreSQL shares one state between aggregates with the same transition function and arguments.
SELECT results_eq($$SELECT round(dtree.entropy(purpose)::numeric, 12), round(dtree.gini(purpose)::numeric, 12)
                    FROM loans$$,
                  'VALUES (round(log(2, 3), 12), round(2 / 3.0, 12))', 'two final functions share a state');
SELECT results_eq($$SELECT (SELECT dtree.info(dtree.train_classifier(l, 'approved')) ->> 'rows'
                            FROM loans l WHERE id <= n)
                    FROM generate_series(1, 3) n$$,
                  ARRAY['1', '2', '3'], 'each rescan starts with an empty aggregate state');
SELECT results_eq($$SELECT dtree.evaluate(approval_model, l) OVER (ORDER BY id ROWS 1 PRECEDING) ->> 'rows'
                    FROM loans l, models ORDER BY id LIMIT 3$$,
                  ARRAY['1', '2', '2'], 'evaluate counts only the rows of a moving window frame');

CREATE TABLE expected AS SELECT id, dtree.explain(approval_model, l) FROM loans l, models;
SET LOCAL jit_above_cost = 0;
SET LOCAL jit_inline_above_cost = 0;
SET LOCAL jit_optimize_above_cost = 0;
SET LOCAL jit = on;
SELECT CASE WHEN pg_jit_available() THEN matches(
  get_plan('SELECT id, dtree.explain(approval_model, l) FROM loans l, models'), '"JIT".*"Inlining": true',
  'the plan is compiled') ELSE skip('the server has no JIT provider') END;
SELECT set_eq('SELECT id, dtree.explain(approval_model, l) FROM loans l, models', 'TABLE expected',
              'a JIT-compiled plan gives the same explanations');
SET LOCAL jit = off;

CREATE FUNCTION fetch_next(source_cursor refcursor) RETURNS text LANGUAGE plpgsql AS $$
DECLARE fetched_value text;
BEGIN
  FETCH source_cursor INTO fetched_value;
  RETURN fetched_value;
END $$;
DECLARE explanations CURSOR FOR SELECT dtree.explain(approval_model, l) FROM loans l, models ORDER BY id;
SELECT is(fetch_next('explanations'), (SELECT explain FROM expected WHERE id = 1),
          'a cursor returns the expected explanation');
SAVEPOINT before_update;
UPDATE models SET approval_model = income_model;
SELECT fetch_next('explanations') \gset
ROLLBACK TO before_update;
SELECT is(fetch_next('explanations'), (SELECT explain FROM expected WHERE id = 3),
          'a cursor keeps its model across a rollback to a savepoint');
CLOSE explanations;

CREATE TABLE altered_loans AS TABLE loans;
PREPARE approvals AS
SELECT count(*)
FROM altered_loans c, models WHERE dtree.predict(approval_model, c) = 'true';
SELECT results_eq('approvals', 'SELECT count(*) FROM loans WHERE approved',
                  'a prepared statement scores correctly');
ALTER TABLE altered_loans DROP age, ALTER income TYPE numeric, ADD extra text;
SELECT results_eq('approvals', 'SELECT count(*) FROM loans WHERE approved',
                  'the prepared statement scores correctly after ALTER TABLE');

CREATE TABLE samples AS SELECT * FROM generate_random_rows(0.3, 200);
CREATE TABLE baseline_models AS
SELECT method, fit_model(method, 'classifier', 'TABLE samples') AS model
FROM unnest('{tree, forest, boost}'::text[]) method;
ALTER TABLE samples ALTER word TYPE text COLLATE case_insensitive;
SET LOCAL TimeZone = 'Asia/Kathmandu';
SET LOCAL DateStyle = 'SQL, DMY';
SET LOCAL extra_float_digits = -5;
SELECT ok(fit_model(method, 'classifier', 'TABLE samples') = model,
          method || ': no collation or setting changes a model')
FROM baseline_models;

SELECT * FROM finish();
ROLLBACK;
