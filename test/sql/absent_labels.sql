-- A label that a model was not trained on has probability 0, so per-group queries succeed.
BEGIN;
SELECT plan(16);

-- Group 0 has only false, group 1 both labels and group 2 only true.
CREATE TABLE outcomes AS
SELECT g, x, g = 2 OR g = 1 AND x > 50 AS y
FROM generate_series(0, 2) g, generate_series(1, 100) x;
CREATE TABLE group_models AS
SELECT method, g, dtree.train_classifier(o, 'y', jsonb_build_object('method', method)) AS model
FROM outcomes o, unnest('{tree, forest, boost}'::text[]) method GROUP BY method, g;

SELECT results_eq(format($$SELECT g, round(avg(dtree.predict_proba(model, o, true))::numeric, 1)
                           FROM outcomes o JOIN group_models USING (g) WHERE method = %L GROUP BY g
                           ORDER BY g$$,
                         method),
                  'VALUES (0, 0.0), (1, 0.5), (2, 1.0)',
                  method || ': predict_proba is 0 for an absent label')
FROM unnest('{tree, forest, boost}'::text[]) method;
SELECT is(dtree.predict_raw(model, '{"x": 1}', true),
          (SELECT sum(contribution) FROM dtree.contributions(model, '{"x": 1}', true)),
          method || ': contributions sum to predict_raw')
FROM group_models WHERE g = 0;
SELECT results_eq('SELECT ' || dtree.to_sql(model, true), 'VALUES (0::float8)',
                  method || ': to_sql is the constant 0 for an absent label')
FROM group_models WHERE g = 0;
SELECT results_eq($$SELECT g, dtree.predict(dtree.with_threshold(model, true, 0.3), '{"x": 1}')
                    FROM group_models WHERE method = 'tree' ORDER BY g$$,
                  $$VALUES (0, 'false'), (1, 'false'), (2, 'true')$$,
                  'with_threshold accepts an absent label');
SELECT results_eq($$SELECT needed
                    FROM group_models, dtree.counterfactual(model, '{"x": 1}', true)
                    WHERE method = 'tree' AND g = 0$$,
                  ARRAY['false'], 'counterfactual finds no change that leads to an absent label');

CREATE TABLE multiclass_model AS
SELECT fit_model('boost', 'classifier', 'SELECT x, x / 34 AS y FROM generate_series(0, 99) x') AS model;
SELECT is(dtree.predict_proba(model, ROW(1), 7), 0::float8,
          'an absent integer label has probability 0')
FROM multiclass_model;
SELECT is(dtree.predict_raw(model, ROW(1), 7), '-Infinity',
          'an absent label has a raw score of -Infinity')
FROM multiclass_model;
SELECT results_eq('SELECT contribution, label FROM multiclass_model, dtree.contributions(model, ROW(1), 7)',
                  $$VALUES (0::float8, '7'), ('-Infinity', '7')$$,
                  'the bias of an absent label is -Infinity and the feature contributes 0');
SELECT assert_error($$SELECT dtree.predict_proba(model, ROW(1), 'seven') FROM multiclass_model$$, '22023',
                    'no label "seven"');
SELECT assert_error($$SELECT dtree.with_threshold(
                        fit_classifier('SELECT x, x AS y FROM generate_series(1, 2) x'), 7, 0.5)$$,
                    '22023', 'no label "7"');

SELECT * FROM finish();
ROLLBACK;
