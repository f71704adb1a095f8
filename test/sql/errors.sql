-- Invalid input raises an error that names its cause.
BEGIN;
SELECT plan(52);

SELECT assert_error(format('SELECT dtree.train_classifier(l, %L, %L) FROM loans l', 'approved', options),
                    sqlstate, pattern)
FROM (VALUES ('{"max_dept": 3}', '22023', 'Did you mean "max_depth"'),
             ('{"max_depth": 0}', '22023', '"max_depth": 0.*from 1 to 1000'),
             ('{"max_depth": 1001}', '22023', '"max_depth"'),
             ('{"max_depth": 2.5}', '22023', 'are integers from 1'),
             ('{"max_depth": 1e999}', '22023', 'out of range'),
             ('{"ccp_alpha": -1}', '22023', '"ccp_alpha"'),
             ('{"min_samples_split": 1}', '22023', '"min_samples_split"'),
             ('{"criterion": "squared_error"}', '22023', '"gini", "entropy"'),
             ('[1]', '22023', 'JSON object'),
             ('{"exclude": ["incme"]}', '42703', '"incme".*Did you mean "income"'),
             ('{"features": ["age", "age"]}', '22023', 'more than once'),
             ('{"features": ["approved"]}', '22023', 'is the target'),
             ('{"features": []}', '22023', 'no usable feature columns'),
             ('{"weight": "purpose"}', '42804', '"purpose"'),
             ('{"class_weight": {"maybe": 2}}', '22023', '"maybe"')) v(options, sqlstate, pattern);

SELECT assert_error(query, sqlstate, pattern)
FROM (
  VALUES ($$SELECT dtree.train_classifier(l, 'Approved') FROM loans l$$, '42703', 'Did you mean "approved"'),
         ($$SELECT dtree.train_classifier(l, NULL) FROM loans l$$, '22004', '"target" must not be NULL'),
         ($$SELECT dtree.train_regressor(l, 'purpose') FROM loans l$$, '42804', 'train_classifier'),
         ($$SELECT dtree.train_classifier('loans', 'approved')$$, '42804', 'into FROM'),
         ($$SELECT dtree.train_classifier(l, purpose) FROM loans l$$, '42703', 'single quotes'),
         ($$SELECT dtree.evaluate(approval_model, r)
            FROM models, (SELECT income, credit_history FROM loans) r$$,
          '42703', 'target column'),
         ($$SELECT dtree.train_classifier(age, 'approved') FROM loans age$$, '42804', 'alias\.\*'),
         ($$SELECT dtree.train_classifier(l, CASE WHEN id > 5 THEN 'age' ELSE 'purpose' END) FROM loans l$$,
          '22023', '"target" must be the same'),
         ($$SELECT dtree.train_classifier(l, 'approved', jsonb_build_object('seed', id)) FROM loans l$$,
          '22023', '"options" must be the same'),
         ($$SELECT fit_classifier('SELECT 1 AS x, 2 AS x, 3 AS y')$$, '42702', '"x" occurs more than once'),
         ($$SELECT fit_classifier('SELECT point(1, 1) AS x, 3 AS y', '{"features": ["x"]}')$$, '42804',
          '"x".*point'),
         ($$SELECT fit_classifier('SELECT 1 AS x, y FROM generate_series(1, 1001) y')$$, '54000',
          '1000 classes.*train_regressor'),
         ($$SELECT dtree.predict(income_model, l) FROM models, loans l$$, '22023', 'predict_value'),
         ($$SELECT dtree.predict_value(approval_model, l) FROM models, loans l$$, '22023',
          'needs a regressor'),
         ($$SELECT dtree.predict_proba(approval_model, l, 'maybe') FROM models, loans l$$, '22023',
          '"maybe".*"false", "true"'),
         ($$SELECT dtree.predict(approval_model, r) FROM models, (SELECT 1 AS income) r$$, '42703',
          '"credit_history"'),
         ($$SELECT dtree.predict(approval_model, '{"income": 1}') FROM models$$, '42703',
          'key "credit_history"'),
         ($$SELECT dtree.predict(approval_model, r)
            FROM models, (SELECT now() AS income, true AS credit_history) r$$,
          '42804', '"income" has type timestamp'),
         ($$SELECT dtree.predict(approval_model, r)
            FROM models, (SELECT '1' AS income, true AS credit_history) r$$,
          '42804', '"income" has type text'),
         ($$SELECT dtree.predict(approval_model, r)
            FROM models, (SELECT 1 AS income, 2 AS income, true AS credit_history) r$$,
          '42702', '"income"'),
         ($$SELECT dtree.predict(approval_model, ROW(1, 2)) FROM models$$, '42804', '2 fields.*4 features'),
         ($$SELECT dtree.predict(approval_model, '{"income": "lots", "credit_history": true}') FROM models$$,
          '22P02', '"income".*"lots"'),
         ($$SELECT dtree.predict(approval_model, '{"income": [1], "credit_history": true}') FROM models$$,
          '42804', '"income"'),
         ($$SELECT dtree.predict(approval_model, '[1]'::jsonb) FROM models$$, '22023', 'JSON object'),
         ($$SELECT dtree.predict(approval_model, 'loans') FROM models$$, '22P02', 'without quotes'),
         ($$SELECT dtree.predict(approval_model, 5) FROM models$$, '42804', 'composite type'),
         ($$SELECT dtree.predict(
              fit_classifier('SELECT now() + y * interval ''1 day'' AS x, y FROM generate_series(0, 1) y'),
              '{"x": "2020-01-01 12:00"}')$$,
          '22P02', 'with its offset'),
         ($$SELECT dtree.explain_path(approval_model, l, 1) FROM models, loans l$$, '22023', 'no tree 1'),
         ($$SELECT dtree.to_text(approval_model, max_depth => -1) FROM models$$, '22023', 'max_depth'),
         ($$SELECT dtree.info('')$$, '22P03', 'not a dtree model'),
         ($$SELECT dtree.info(substr(approval_model, 1, 100)) FROM models$$, '22P03', 'is truncated'),
         ($$SELECT dtree.info(set_byte(approval_model, 100, get_byte(approval_model, 100) # 1)) FROM models$$,
          '22P03', 'checksum'),
         ($$SELECT dtree.info(set_byte(approval_model, 8, 99)) FROM models$$, '0A000',
          'version 99, newer than version')) v(query, sqlstate, pattern);
SELECT is(count_leaves(fit_classifier('SELECT y AS x, y FROM generate_series(1, 1000) y')), 1000,
          'the maximum of 1000 classes is accepted');

SET LOCAL dtree.max_memory = '1MB';
SELECT assert_error($$SELECT fit_classifier('SELECT x, x % 2 AS y FROM generate_series(1, 200000) x')$$,
                    '53400', 'It needed \d+ kB so far.*TABLESAMPLE');
SET LOCAL enable_sort = off;
SELECT assert_error($$SELECT dtree.train_classifier(t, 'y')
                      FROM (SELECT x, 1 AS y FROM generate_series(1, 200000) x) t GROUP BY x % 100$$,
                    '53400', 'dtree.max_memory');
SELECT is(count_leaves(fit_classifier('SELECT x, x > 5 AS y FROM generate_series(1, 1000) x')), 2,
          'memory is released after an error');

SELECT * FROM finish();
ROLLBACK;
