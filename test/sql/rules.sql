-- rules, to_sql and counterfactual.
BEGIN;
SELECT plan(130);
SET LOCAL jit = off;

CREATE TABLE training AS
SELECT seed, r.*
FROM generate_series(1, 8) seed, generate_random_rows(seed / 10.0, 150) r;
CREATE TABLE trees AS
SELECT 'seed ' || seed AS model_name,
       run_training(CASE WHEN seed % 2 = 0 THEN 'train_classifier' ELSE 'train_regressor' END,
                    'SELECT * FROM training WHERE seed = ' || seed,
                    '{"exclude": ["seed"], "max_depth": 30}') AS model
FROM generate_series(1, 8) seed
UNION ALL
SELECT format('feature %s, categorical %s', name, categorical),
       fit_classifier('TABLE training',
                      jsonb_build_object('features', name, 'max_leaf_nodes', 8, 'categorical', categorical))
FROM dtree.features(fit_classifier('TABLE training')),
     LATERAL (VALUES ('[]'::jsonb), (to_jsonb(name))) c(categorical);

-- The test rows are unseen rows, training rows, and rows with a value at or next to a threshold.
CREATE TABLE test_rows AS
SELECT 0 AS seed, * FROM generate_random_rows(0.99, 100)
UNION ALL
SELECT * FROM training WHERE seed = 1;
INSERT INTO test_rows (word, high_cardinality) VALUES ('never seen', 'never seen');
INSERT INTO test_rows (small, "distance, km", "a""b", "größe", instant)
SELECT CASE WHEN feature = 'small' THEN threshold::numeric + delta END,
       CASE WHEN feature = 'distance, km' THEN threshold::float8 * (1 + delta * 1e-7) END,
       CASE WHEN feature = 'a"b' THEN threshold::float8 * (1 + delta * 2e-16) END,
       CASE WHEN feature = 'größe' THEN threshold::numeric + delta * 1e-30 END,
       CASE WHEN feature = 'instant' THEN threshold::timestamptz + delta * interval '1 us' END
FROM (SELECT DISTINCT feature, threshold
      FROM trees, dtree.nodes(model)
      WHERE threshold <> 'Infinity'
        AND depth < 6
        AND feature IN ('small', 'distance, km', 'a"b', 'größe', 'instant')) n,
     generate_series(-1, 1) delta;

SELECT assert_predictions_agree(model, 'TABLE test_rows', model_name || ': all prediction paths agree')
FROM trees;
SET LOCAL DateStyle = 'German, DMY';
SET LOCAL TimeZone = 'Pacific/Chatham';
SET LOCAL IntervalStyle = sql_standard;
SET LOCAL extra_float_digits = -5;
SET LOCAL standard_conforming_strings = off;
SELECT assert_predictions_agree(model, 'TABLE test_rows',
                                model_name || ': they agree under other session settings')
FROM trees;
RESET standard_conforming_strings;

SELECT assert_predictions_agree(fit_classifier(rows_sql), rows_sql, name)
FROM (VALUES ($$SELECT x COLLATE case_insensitive, x AS y FROM unnest('{a,A}'::text[]) x$$,
              'text is compared bytewise under any collation'),
             ('SELECT 1 AS x, 2 AS y', 'predictions agree for a tree with one leaf')) v(rows_sql, name);

SELECT results_eq(
  'SELECT node, rule, sql, prediction, probability, samples FROM models, dtree.rules(approval_model)',
  $$VALUES (1, 'income <= 50000', 'income <= 50000', 'false', 1::float8, 360::bigint),
           (3, 'income > 50000 AND NOT credit_history',
            '(income > 50000 OR income IS NULL) AND NOT credit_history', 'false', 1, 120),
           (4, 'income > 50000 AND credit_history',
            '(income > 50000 OR income IS NULL) AND (credit_history OR credit_history IS NULL)', 'true', 1,
            360)$$,
  'rules returns one row per leaf');
SELECT is(rule, 'x IS NULL', 'a rule can test only for a missing value')
FROM dtree.rules(fit_classifier($$SELECT * FROM (VALUES (1, 'a'), (2, 'a'), (NULL, 'b')) v(x, y)$$))
WHERE prediction = 'b';

SET LOCAL enable_seqscan = off;
CREATE FUNCTION get_plan_with_index(name text, condition text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('CREATE INDEX ON training (%I)', name);
  RETURN get_plan('SELECT * FROM training WHERE ' || condition);
END $$;
SELECT matches(get_plan_with_index(name, (SELECT sql FROM dtree.rules(stump) LIMIT 1)), 'Index Cond',
               'a rule can use an index on ' || name)
FROM unnest(ARRAY['small', 'big', 'distance, km', 'a"b', 'größe', 'cash', 'day', 'instant', 'span', 'word',
                  'high_cardinality', 'padded', 'enum_value', 'uuid_value']) name,
     fit_classifier('TABLE training', jsonb_build_object('features', name, 'max_depth', 1)) stump;
RESET enable_seqscan;

SELECT results_eq(format('SELECT c.* FROM models, dtree.counterfactual(approval_model, %s) c', arguments),
                  expected, name)
FROM (VALUES ($$ROW(30, 45000, false, 'car'), true$$,
              $$VALUES ('income', '45000', 'income > 50000'), ('credit_history', 'false', 'credit_history')$$,
              'counterfactual can change two features'),
             ($$ROW(30, 51000, true, 'car'), 'false'$$, $$VALUES ('income', '51000', 'income <= 50000')$$,
              'counterfactual chooses the smaller of two changes'),
             ($$ROW(30, 51000, true, 'car'), false, '{income}'$$,
              $$VALUES ('credit_history', 'true', 'NOT credit_history')$$,
              'counterfactual does not change a fixed column'),
             ($$ROW(30, 45000, true, 'car'), true, '{income}'$$, $$VALUES (NULL, NULL, 'false')$$,
              'counterfactual returns false if no change is sufficient')) v(arguments, expected, name);
SELECT is(count(*), 840::bigint, 'counterfactual returns no rows if the label is already predicted')
FROM models, loans l,
     LATERAL (SELECT count(*) AS change_count
              FROM dtree.counterfactual(approval_model, l, approved, '{id}')) c
WHERE change_count = 0;

SELECT assert_error(query, sqlstate, pattern)
FROM (VALUES ($$SELECT dtree.counterfactual(income_model, l, 1) FROM models, loans l$$, '22023',
              'needs a classifier'),
             ($$SELECT dtree.counterfactual(approval_model, l, 'maybe') FROM models, loans l$$, '22023',
              'no label "maybe"'),
             ($$SELECT dtree.counterfactual(approval_model, l, true, '{incme}') FROM models, loans l$$,
              '42703', 'Did you mean "income"'),
             ($$SELECT dtree.to_sql(income_model, 1) FROM models$$, '22023', 'needs a classifier'),
             ($$SELECT dtree.plot(approval_model, l, 'age', 'incme') FROM models, loans l$$, '42703',
              'Did you mean "income"'),
             ($$SELECT dtree.plot(approval_model, l, 'age', 'age') FROM models, loans l$$, '22023',
              'must be different columns'),
             ($$SELECT dtree.to_sql(
                  fit_classifier(
                    'SELECT x, repeat(''a'', 1000000) || x % 2 AS y FROM generate_series(1, 300) x'))$$,
              '54000', 'larger than 256 MB')) v(query, sqlstate, pattern);

SELECT * FROM finish();
ROLLBACK;
