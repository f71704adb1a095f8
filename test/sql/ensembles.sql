-- Random forests and gradient boosting, with every function and on degenerate inputs.
BEGIN;
SELECT plan(96);

CREATE TABLE methods AS SELECT unnest('{forest, boost}'::text[]) AS method;
CREATE TABLE training_rows AS SELECT * FROM generate_random_rows(0.5, 300);
CREATE TABLE test_rows AS SELECT * FROM generate_random_rows(0.6, 40);
CREATE TABLE binary_rows AS TABLE training_rows;
UPDATE binary_rows SET y = (y > 0)::integer;
CREATE TABLE ensemble_models AS
SELECT concat_ws(' ', method, task, source) AS model_name,
       fit_model(method, task, 'TABLE ' || source,
                 '{"n_trees": 4, "max_depth": 4}'::jsonb
                 || CASE method WHEN 'boost' THEN '{"early_stopping": false}'::jsonb ELSE '{}' END) AS model
FROM methods,
     (VALUES ('classifier', 'training_rows'), ('classifier', 'binary_rows'),
             ('regressor', 'training_rows')) t(task, source);
SELECT assert_predictions_agree(model, 'TABLE test_rows', model_name || ': all prediction paths agree')
FROM ensemble_models;
SELECT assert_predictions_agree(dtree.with_threshold(model, 0, probability), 'TABLE test_rows',
                                model_name || ': predictions agree when a probability equals the threshold')
FROM ensemble_models,
     LATERAL (SELECT dtree.predict_proba(model, u, 0) AS probability FROM test_rows u LIMIT 1) p
WHERE model_name LIKE '%binary_rows';
SELECT ok(xml_is_well_formed_document(dtree.to_svg(model, 3))
          AND dtree.to_dot(model, 1) <> dtree.to_dot(model)
          AND dtree.to_text(model, 2) <> ''
          AND (SELECT max(tree) >= 3 FROM dtree.nodes(model)),
          model_name || ': the export functions can select a tree')
FROM ensemble_models;
SELECT ok(abs(sum(importance) - 1) < 1e-9, model_name || ': feature importances sum to 1')
FROM ensemble_models, dtree.features(model) GROUP BY model_name;
SELECT ok((SELECT xml_is_well_formed_document(dtree.plot(model, u, 'small', 'word'))
                  AND dtree.evaluate(model, u) ->> 'rows' = '40' FROM test_rows u),
          model_name || ': plot and evaluate accept the model')
FROM ensemble_models;
SELECT assert_error(format('SELECT dtree.%s FROM ensemble_models, test_rows u', call), '22023',
                    'requires a single tree')
FROM unnest(ARRAY['leaf(model, u)', 'prune(model, 1)', 'pruning_path(model)',
                  'counterfactual(model, u, 1)']) call;

CREATE TABLE loan_model AS
SELECT fit_model('boost', 'classifier',
                 'SELECT age, income, credit_history, approved AS y FROM loans') AS model;
\set applicant '''{"income": 80000, "credit_history": false, "age": 30}'''
SELECT matches(
  dtree.explain(model, :applicant),
  '^credit_history = false \(\+[\d.]+\), income = 80000 \(-[\d.]+\).* → y = false \(probability 99',
  'explain lists the largest contributions and the prediction')
FROM loan_model;
SELECT results_eq(
  format('SELECT feature, value, rank, label, unit FROM loan_model, dtree.contributions(model, %L::jsonb)',
         :applicant),
  $$VALUES ('credit_history', 'false', 1, 'true', 'log-odds'),
           ('income', '80000', 2, 'true', 'log-odds'),
           ('age', '30', 3, 'true', 'log-odds'),
           (NULL, NULL, NULL, 'true', 'log-odds')$$,
  'contributions ranks the features and ends with the bias');
SELECT is(dtree.predict_raw(model, :applicant, false), -dtree.predict_raw(model, :applicant),
          'the raw scores of the two labels have opposite signs')
FROM loan_model;
SELECT results_eq($$SELECT value, contribution
                    FROM models, dtree.contributions(approval_model, '{"income": 1, "credit_history": true}')
                    WHERE feature = 'age'$$,
                  'VALUES (NULL, 0::float8)', 'a row may lack an unused feature');

SELECT is(count_misclassified(fit_model(method, 'classifier', rows_sql), rows_sql), 0,
          format('%s: fits %s categories and %s classes exactly', method, category_count, class_count))
FROM methods, unnest('{33, 65, 257, 5000}'::integer[]) category_count, generate_series(2, 3) class_count,
     format('SELECT ''c'' || i / 20 AS c, i / 20 %% %s AS y FROM generate_series(0, %s) i', class_count,
            category_count * 20 - 1) rows_sql;
SELECT is(count_misclassified(fit_model(method, 'classifier', rows_sql), rows_sql), 0,
          method || ': classifies every training row with ' || name)
FROM methods,
     (VALUES ('adjacent bigint values',
              'SELECT 9007199254740992 + i % 2 AS x, i % 2 AS y FROM generate_series(1, 100) i'),
             ('a target that depends on missing values',
              'SELECT nullif(i % 3, 0) AS x, i % 3 = 0 AS y FROM generate_series(1, 100) i'),
             ('infinities',
              $$SELECT ((i % 2) - 0.5) * 'Infinity'::float8 AS x, i % 2 AS y
                FROM generate_series(1, 100) i$$),
             ('few rows for each category',
              $$SELECT 'c' || i % 10 AS x, i % 10 AS y FROM generate_series(1, 30) i$$),
             ('one class', 'SELECT x, 1 AS y FROM generate_series(1, 100) x'),
             ('one row', 'SELECT 1 AS x, 1 AS y'),
             ('only constant columns',
              'SELECT 1 AS x, 1 AS y FROM generate_series(1, 100)')) t(name, rows_sql);
SELECT ok(abs(dtree.predict_value(model, ROW(90)) - 1e12 - 1) < 0.05,
          method || ': a large offset in the target loses no precision')
FROM methods,
     fit_model(method, 'regressor',
               'SELECT x, 1e12 + (x > 50)::integer AS y FROM generate_series(1, 100) x') model;
SELECT ok(fit_model(method, 'regressor',
                    'SELECT x, x AS y, (x > 18)::integer AS w FROM generate_series(1, 20) x',
                    '{"weight": "w"}')
          = fit_model(method, 'regressor', 'SELECT x, x AS y, 1 AS w FROM generate_series(19, 20) x',
                      '{"weight": "w"}'),
          method || ': rows with weight 0 do not change the model')
FROM methods;
SELECT ok(abs(dtree.predict_proba(model, ROW(1), 1) - 0.75) < 0.02,
          method || ': class weights change the probabilities')
FROM methods,
     fit_model(method, 'classifier', 'SELECT 1 AS x, i % 2 AS y FROM generate_series(1, 1000) i',
               '{"class_weight": {"1": 3}}') model;

SELECT ok(oob @> '{"rmse": 0}' AND (oob -> 'rows')::integer BETWEEN 40 AND 80,
          'out-of-bag metrics use only out-of-bag rows')
FROM fit_model('forest', 'regressor', 'SELECT x, 1000 AS y FROM generate_series(1, 100) x',
               '{"n_trees": 2}') model,
     jsonb_extract_path(dtree.info(model), 'oob') oob;
CREATE TABLE noise AS
SELECT i % 97 AS a, i % 89 AS b, 'c' || i % 300 AS c, hashint4(i) % 2 = 0 AS y
FROM generate_series(1, 2000) i;
SELECT ok(abs((dtree.info(model) #> '{oob,accuracy}')::float8 - 0.5) < 0.04,
          'out-of-bag accuracy on random labels is near 0.5')
FROM fit_model('forest', 'classifier', 'TABLE noise') model;
SELECT cmp_ok((dtree.info(fit_model('boost', 'classifier', 'TABLE noise')) -> 'trees')::integer, '<', 30,
              'early stopping ends training on random labels');
SELECT is(dtree.info(fit_model('boost', 'classifier', 'TABLE noise',
                               '{"early_stopping": false, "n_trees": 70}')) -> 'trees',
          '70', 'without early stopping, all n_trees trees are trained');
SELECT ok(bool_and(dtree.predict_proba(model, ROW(x), true) BETWEEN 0 AND 1
                   AND abs(dtree.predict_raw(model, ROW(x))) < 1e5)
          AND NOT EXISTS (SELECT find_prediction_mismatches(model, 'SELECT 1 AS x UNION SELECT 99')),
          'scores stay finite as the hessian vanishes, and to_sql handles 5000 trees')
FROM fit_model(
  'boost', 'classifier', 'SELECT x, x > 50 AS y FROM generate_series(1, 100) x UNION ALL SELECT 1, true',
  '{"learning_rate": 1, "l2": 0, "n_trees": 5000, "early_stopping": false, "max_depth": 1}') model,
     generate_series(1, 100) x
GROUP BY model;
SELECT assert_predictions_agree(dtree.from_json(jsonb_set(dtree.to_json(model), '{base_scores,0}',
                                                          to_jsonb(score))),
                                'TABLE test_rows',
                                format('%s: predictions agree at a base score of %s', model_name, score))
FROM ensemble_models, unnest('{-800, 800}'::integer[]) score WHERE model_name LIKE 'boost classifier%';

CREATE TABLE wave AS
SELECT i % 100 AS x, i % 7 AS z, 20 + i % 100 / 10.0 + 3 * sin(i % 100) + i % 7 * cos(i % 100 / 9.0) AS y
FROM generate_series(1, 2100) i;
SELECT ok(min(difference) >= 0 AND max(difference) > 0,
          loss || ': predictions satisfy the monotone constraint')
FROM (SELECT loss,
             dtree.predict_value(model, ROW(x + 1, z)) - dtree.predict_value(model, ROW(x, z)) AS difference
      FROM unnest('{squared_error, absolute_error, poisson}'::text[]) loss,
           fit_model('boost', 'regressor', 'TABLE wave',
                     jsonb_build_object('loss', loss, 'n_trees', 60, 'monotone', '{"x": 1}'::jsonb)) model,
           generate_series(0, 99) x, generate_series(0, 6) z) t
GROUP BY loss;
SELECT results_eq(format('SELECT options FROM dtree.tuning(%L)', model),
                  ARRAY['{"max_depth": 8}', '{"max_depth": 1}']::jsonb[],
                  method || ': tuning ranks the better depth first')
FROM methods,
     fit_model(method, 'regressor', 'TABLE wave', '{"n_trees": 30, "cv": 3, "tune": {"max_depth": [1, 8]}}') model;
SELECT cmp_ok((dtree.info(model) #> '{cv,score}')::numeric, '>', 0.65,
              method || ': validation targets do not leak into training')
FROM methods,
     fit_model(method, 'regressor',
               $$SELECT 'c' || i / 10 AS c, i / 10 AS g, sin(i / 10) AS y FROM generate_series(1, 1000) i$$,
               '{"cv": 4, "cv_group": "g"}') model;

SELECT assert_error(
  format($$SELECT fit_model(%L, %L, 'SELECT x, x::text AS c, x - 2 AS y FROM generate_series(1, 9) x', %L)$$,
         method, task, options),
  sqlstate, pattern)
FROM (VALUES ('boost', 'regressor', '{"loss": "poisson"}', '22023', 'requires values >= 0'),
             ('boost', 'classifier', '{"loss": "poisson"}', '22023', 'does not apply to classification'),
             ('boost', 'regressor', '{"monotone": {"c": 1}}', '22023', 'is categorical'),
             ('boost', 'classifier', '{"monotone": {"x": 1}}', '22023', 'requires two classes'),
             ('boost', 'regressor', '{"quantile": 0.9}', '22023', 'requires option "loss"'),
             ('boost', 'regressor', '{"learning_rate": 0}', '22023', 'numbers in \(0, 1\]'),
             ('boost', 'classifier', '{"n_trees": 50000}', '54000', '100000 trees'),
             ('forest', 'regressor', '{"l2": 1}', '22023', 'set "method" to "boost"'),
             ('tree', 'regressor', '{"n_trees": 5}', '22023',
              'does not apply')) t(method, task, options, sqlstate, pattern);
SELECT assert_error($$SELECT fit_model('forest', 'regressor',
                                       'SELECT x, x AS y FROM generate_series(1, 9000) x',
                                       '{"n_trees": 90000, "min_samples_leaf": 1}')$$,
                    '54000', 'would be larger');

SELECT * FROM finish();
ROLLBACK;
