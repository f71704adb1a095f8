-- evaluate, with_threshold and prune. test/reference compares their values with scikit-learn's.
BEGIN;
SELECT plan(20);

CREATE TABLE risks AS SELECT i % 3 AS x, i / 3 % 10 < (ARRAY[1, 4, 9])[1 + i % 3] AS y
FROM generate_series(0, 299) i;
CREATE TABLE threshold_models AS
SELECT base_model, dtree.with_threshold(base_model, true, 0.3) AS model
FROM fit_classifier('TABLE risks') base_model;

SELECT results_eq($$SELECT dtree.predict(base_model, ROW(x)) || ' ' || dtree.predict(model, ROW(x))
                    FROM threshold_models, generate_series(0, 2) x$$,
                  ARRAY['false false', 'false true', 'true true'],
                  'with_threshold changes predict');
SELECT is(dtree.predict(dtree.with_threshold(base_model, 'true', 0.4), ROW(1)), 'true',
          'a probability equal to the threshold predicts the label')
FROM threshold_models;
SELECT is(dtree.explain(model, ROW(1)), '0.5 < x <= 1.5 → y = true (40% of 100 rows)',
          'explain uses the threshold')
FROM threshold_models;
SELECT results_eq('SELECT prediction, probability FROM threshold_models, dtree.rules(model)',
                  $$VALUES ('false', 0.9::float8), ('true', 0.4), ('true', 0.9)$$,
                  'rules uses the threshold');
SELECT is(needed, 'x > 0 AND x <= 1', 'counterfactual uses the threshold')
FROM threshold_models, dtree.counterfactual(model, ROW(0), true);
SELECT assert_predictions_agree(model, 'TABLE risks', 'to_sql uses the threshold') FROM threshold_models;
SELECT is(dtree.evaluate(model, r) #> '{confusion,false,true}', '70', 'evaluate uses the threshold')
FROM threshold_models, risks r;
SELECT is(count_matches(dtree.to_svg(model), '>[^<]*true</text>')
          > count_matches(dtree.to_svg(base_model), '>[^<]*true</text>')
          AND dtree.to_dot(model) <> dtree.to_dot(base_model),
          true, 'to_svg and to_dot use the threshold')
FROM threshold_models;
SELECT is(dtree.info(model) -> 'threshold', '{"label": "true", "p": 0.3}',
          'info reports the threshold')
FROM threshold_models;
SELECT assert_error('SELECT dtree.with_threshold(base_model, true, 1.5) FROM threshold_models', '22023',
                    'between 0 and 1');
SELECT assert_error($$SELECT dtree.with_threshold(base_model, 'maybe', 0.5) FROM threshold_models$$, '22023',
                    'maybe');
SELECT assert_error($$SELECT dtree.with_threshold(fit_classifier('SELECT x, x AS y FROM risks'), 1, 0.5)$$,
                    '22023', 'with 2 classes');

SELECT results_eq($$SELECT x, (dtree.evaluate(base_model, r) ->> 'accuracy')::float8
                    FROM threshold_models, risks r GROUP BY x ORDER BY x$$,
                  $$VALUES (0, 0.9::float8), (1, 0.6), (2, 0.9)$$, 'evaluate works per group');
SELECT ok(dtree.evaluate(CASE x WHEN 1 THEN model WHEN 2 THEN base_model END, r)
          @> '{"rows": 200, "rows_skipped": 100, "accuracy": 0.65}',
          'evaluate scores each row with its own model and skips NULL models')
FROM threshold_models, risks r;
SELECT is(dtree.evaluate(base_model, r) -> 'roc_auc', 'null', 'an undefined metric is null')
FROM threshold_models, risks r WHERE y;
SELECT is(dtree.evaluate(base_model, r), '{"rows": 0, "rows_skipped": 0}',
          'evaluate reports only the counts for no rows')
FROM threshold_models, risks r WHERE false;
SELECT assert_error('SELECT dtree.evaluate(base_model, r) FROM threshold_models, (SELECT x FROM risks) r',
                    '42703', '"y"');
SELECT assert_error(
  'SELECT dtree.evaluate(CASE WHEN id > 9 THEN approval_model ELSE income_model END, l) FROM models, loans l',
  '22023', 'in one group');

CREATE TABLE mixed AS SELECT * FROM generate_random_rows(0.4, 300);
SELECT ok(every((dtree.to_text(dtree.prune(unpruned, ccp_alpha)) = dtree.to_text(retrained)
                 AND count_leaves(retrained) = path_entry.leaves) IS TRUE),
          'prune gives the same tree as training with that ccp_alpha')
FROM fit_classifier('TABLE mixed') unpruned, dtree.pruning_path(unpruned) path_entry,
     fit_classifier('TABLE mixed', jsonb_build_object('ccp_alpha', ccp_alpha)) retrained;
SELECT assert_error('SELECT dtree.prune(base_model, -1) FROM threshold_models', '22023', 'finite number >= 0');

SELECT * FROM finish();
ROLLBACK;
