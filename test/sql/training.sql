-- Leaf values, categorical splits, option semantics, and the data that a model stores about unused
-- columns.
BEGIN;
SELECT plan(24);

SELECT results_eq(
  format('SELECT round(dtree.predict_value(%L, ROW(x))::numeric, 9) FROM generate_series(0, 1) x ORDER BY x',
         model),
  ARRAY[0, 10]::numeric[], 'boosted leaf values are exact when one row has a weight of ' || weight)
FROM unnest('{1e6, 1e15, 1e60}'::text[]) weight,
     format('SELECT i %% 2 AS x, i %% 2 * 10 AS y, CASE i WHEN 2 THEN %s ELSE 1 END AS w
             FROM generate_series(1, 300000) i', weight) rows_sql,
     fit_model('boost', 'regressor', rows_sql,
               '{"n_trees": 1, "learning_rate": 1, "l2": 0, "early_stopping": false, "weight": "w"}') model;

-- Ordered by mean target, the categories are a, b, c. min_samples_leaf forbids both splits of that order.
SELECT is((SELECT categories FROM dtree.nodes(model) WHERE node = 0), '{a,c}',
          method || ': the best allowed category subset is found')
FROM (VALUES ('tree', '{}'), ('boost', '{"n_trees": 1}')) t(method, options),
     fit_model(method, 'regressor',
               $$SELECT x, y
                 FROM (VALUES ('a', 0, 1), ('b', 1, 10), ('c', 100, 1)) v(x, y, n), generate_series(1, n)$$,
               options::jsonb || '{"min_samples_leaf": 2}') model;

CREATE TABLE curve AS
SELECT i % 50 AS a, i % 7 AS b, i % 11 AS c, sin(i % 50) + i % 7 AS y
FROM generate_series(1, 400) i;
CREATE FUNCTION train_curve(method text, options jsonb) RETURNS bytea
RETURN fit_model(method, 'regressor', 'TABLE curve', '{"n_trees": 2}' || options);
SELECT results_eq($$SELECT * FROM dtree.nodes(train_curve('boost', '{"max_depth": 1000}'))$$,
                  $$SELECT * FROM dtree.nodes(train_curve('boost', '{"max_depth": 999}'))$$,
                  'a max_depth of 1000 removes the default leaf limit');
SELECT is(dtree.info(train_curve('boost', '{"tune": {"max_depth": [1000]}}')) -> 'options' ? 'max_leaf_nodes',
          false, 'a tuned max_depth also removes the default leaf limit');
SELECT is(train_curve('forest', options::jsonb), train_curve('forest', expected::jsonb),
          options || ' means ' || expected)
FROM (VALUES ('{"max_features": 1.0}', '{"max_features": "all"}'),
             ('{"max_features": "1.00"}', '{"max_features": "all"}'),
             ('{"max_features": "1"}', '{"max_features": 1}'),
             ('{"max_features": 2.0}', '{"max_features": 2}'),
             ('{"min_samples_leaf": 1.0}', '{"min_samples_leaf": 1}')) t(options, expected);
SELECT results_eq(
  $$SELECT options
    FROM dtree.tuning(train_curve('forest', '{"max_depth": 1, "tune": {"max_features": [1, 1.0]}}'))$$,
  ARRAY['{"max_features": "all"}', '{"max_features": 1}']::jsonb[], '1 and 1.0 are different candidates');
SELECT is(dtree.to_text(train_curve('forest', dtree.info(model) -> 'options')), dtree.to_text(model),
          'the stored options give the same tree')
FROM train_curve('forest', '{"max_features": 1.0}') model;

CREATE TABLE staff AS
SELECT i % 10 AS x, 987000 + i % 7 AS salary, 'secret ' || i % 3 AS diagnosis, i % 10 > 4 AS y
FROM generate_series(1, 210) i;
CREATE TABLE staff_models AS
SELECT method, fit_model(method, 'classifier', 'TABLE staff', options::jsonb) AS model
FROM (VALUES ('tree', '{}'), ('forest', '{"max_features": "all", "n_trees": 3}'),
             ('boost', '{"max_features": "all", "n_trees": 3, "max_depth": 1}')) t(method, options);
SELECT ok(position('secret' IN model) = 0
          AND dtree.to_json(model)::text !~ 'secret|98700'
          AND dtree.from_json(dtree.to_json(model)) = model
          AND dtree.predict(model, ROW(7, 1, 'new')) = 'true'
          AND (SELECT (min, max) = ('0', '9') FROM dtree.features(model) WHERE name = 'x')
          AND (SELECT (value, contribution) = ('secret 1', 0)
               FROM dtree.contributions(model, ROW(7, 1, 'secret 1')) WHERE feature = 'diagnosis'),
          method || ': the model stores no values of unused columns')
FROM staff_models;
SELECT matches((SELECT dtree.plot(model, s, 'diagnosis', 'x' ORDER BY diagnosis DESC) FROM staff s),
               '>secret 0<.*>secret 1<.*>secret 2<',
               method || ': a plot takes the categories of an unused column from its rows')
FROM staff_models;
SELECT is(dtree.plot(model, s, 'x', 'diagnosis' ORDER BY i),
          dtree.plot(model, s, 'x', 'diagnosis' ORDER BY i DESC),
          'a plot with more categories than it can show does not depend on the row order')
FROM staff_models, (SELECT i, i % 10 AS x, 'name ' || i AS diagnosis FROM generate_series(1, 150) i) s
WHERE method = 'forest';
SELECT is(feature, 'x', 'counterfactual works without the ranges of unused columns')
FROM staff_models, dtree.counterfactual(model, ROW(1, 1, 'secret 1'), true) WHERE method = 'tree';
SELECT results_eq(format('SELECT min, categories FROM dtree.features(%L)', dtree.prune(model, 1)),
                  $$VALUES (NULL::text, '{}'::text[]), (NULL, NULL)$$,
                  'pruning removes the values of columns that it leaves unused')
FROM fit_classifier($$SELECT diagnosis, salary, salary > 987003 AND diagnosis = 'secret 1' AS y
                      FROM staff$$) model;
CREATE TABLE shards AS
SELECT model
FROM staff_models WHERE method = 'forest'
UNION ALL
SELECT fit_model('forest', 'classifier',
                 $$SELECT x, salary, diagnosis, diagnosis = 'secret 1' AS y FROM staff$$,
                 '{"max_features": "all", "n_trees": 3}');
SELECT results_eq($$SELECT dtree.predict_proba((SELECT dtree.merge(model) FROM shards), ROW(x, 1, diagnosis),
                                               true)
                    FROM (VALUES (1, 'secret 0'), (1, 'secret 1'), (9, 'secret 0'),
                                 (9, 'secret 1')) t(x, diagnosis)$$,
                  ARRAY[0, 0.5, 0.5, 1]::float8[], 'forests that use different columns merge');

SELECT * FROM finish();
ROLLBACK;
