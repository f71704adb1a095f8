-- Cross-validation, hyperparameter tuning and automatic tree sizing.
BEGIN;
SELECT plan(29);

CREATE FUNCTION get_cv_info(model bytea) RETURNS jsonb RETURN dtree.info(model) -> 'cv';
CREATE FUNCTION get_cv_score(model bytea) RETURNS float8 RETURN (get_cv_info(model) ->> 'score')::float8;
SELECT setseed(0.1);
CREATE TABLE noisy AS
SELECT a, b, 'name ' || i AS name, 'ticket ' || i / 6 AS ticket, (a > 0.5) <> (random() < 0.2) AS y
FROM (SELECT i, random() AS a, random() AS b FROM generate_series(1, 1500) i) t;
CREATE TABLE automatic_model AS SELECT run_training('train_classifier', 'TABLE noisy', '{}') AS model;

SELECT is((SELECT array_agg(name) FROM dtree.features(model) WHERE used), '{a}',
          'the automatic size ignores noise and identifiers') FROM automatic_model;
SELECT cmp_ok(count_leaves(model), '<', 6, 'the automatically sized tree is small') FROM automatic_model;
SELECT ok(get_cv_info(model) @> '{"metric": "brier", "scheme": "stratified", "folds": 5}'
          AND get_cv_info(model) -> 'chosen' ? 'ccp_alpha' AND abs(get_cv_score(model) - 0.16) < 0.015,
          'info reports the metric, the folds and the chosen ccp_alpha') FROM automatic_model;
SELECT ok(model = run_training('train_classifier', 'SELECT * FROM noisy ORDER BY b', '{}'),
          'automatic sizing does not depend on the row order')
FROM automatic_model;
SELECT ok(bool_and(cv_error > 0 AND cv_std >= 0),
          'pruning_path reports the cross-validation errors')
FROM automatic_model, dtree.pruning_path(model);
SELECT is(count_leaves(dtree.train_regressor(t, 'x', '{"features": ["z"]}')), 49,
          'under 50 rows a tree is grown in full')
FROM (SELECT x, x AS z FROM generate_series(1, 49) x) t;
SELECT cmp_ok(count_leaves(fit_classifier('TABLE noisy', '{"ccp_alpha": "cv", "max_depth": 6}')), '<', 6,
              'ccp_alpha "cv" prunes the noise');
SELECT is(dtree.to_text(fit_classifier('TABLE noisy', '{"max_depth": 4, "cv": 3}')),
          dtree.to_text(fit_classifier('TABLE noisy', '{"max_depth": 4}')),
          'cv without tune does not change the tree');

SELECT is(count_leaves(run_training('train_classifier',
                                    $$SELECT i % 10 AS a, i / 10 % 10 AS b, hashint4(i) % 2 = 0 AS y
                                      FROM generate_series(1, 2000) i$$,
                                    '{}')),
          1, 'duplicate rows are assigned to folds independently');

-- With one fold per row, the score does not depend on the random fold assignment.
CREATE TABLE small_table AS SELECT i, i * 7 % 11 AS x, sin(i) + i * 7 % 11 AS y FROM generate_series(1, 30) i;
CREATE TABLE leave_one_out AS
SELECT y - dtree.predict_value(model, f) AS residual
FROM small_table f, fit_regressor('SELECT * FROM small_table WHERE i <> ' || i, '{"max_depth": 2}') model;
SELECT ok(abs(get_cv_score(model) - (SELECT avg(residual ^ 2) FROM leave_one_out)) < 1e-9,
          'the score equals the leave-one-out error')
FROM fit_regressor('TABLE small_table', '{"max_depth": 2, "cv": 30, "metric": "mse"}') model;
SELECT is(get_cv_info(fit_classifier('SELECT x / 50 AS x, x / 50 AS y FROM generate_series(0, 149) x',
                                     '{"max_depth": 1, "cv": 5, "metric": "accuracy"}')) -> 'score_std',
          '0.0', 'folds of sorted rows are stratified');

CREATE TABLE tuned_models AS
SELECT metric,
       fit_classifier('SELECT a, b, y FROM noisy',
                      '{"tune": {"max_depth": [1, 4, null], "min_samples_leaf": [1, 20]}}'
                      || jsonb_build_object('metric', metric)) AS model
FROM unnest('{brier, log_loss, roc_auc, accuracy, balanced_accuracy}'::text[]) metric;
SELECT ok(every((abs(score - get_cv_score(candidate_model)) <= 1e-12) IS TRUE),
          'each candidate has the score that it gets when trained alone')
FROM tuned_models t, dtree.tuning(model),
     fit_classifier('SELECT a, b, y FROM noisy', options || jsonb_build_object('metric', t.metric)) candidate_model;
SELECT is(count(*), 30::bigint, 'every candidate is listed') FROM tuned_models, dtree.tuning(model);
SELECT ok(bool_and(dtree.to_text(model)
                   = dtree.to_text(fit_classifier('SELECT a, b, y FROM noisy', options))),
          'the best candidate is refitted on all rows')
FROM tuned_models, dtree.tuning(model) WHERE rank = 1;

-- Rows that are adjacent in time, or belong to one customer, share a target value.
CREATE TABLE time_series AS
SELECT t, t / 10 AS customer, sin(t / 10 * 1000.0) AS y
FROM generate_series(0, 999) t;
SELECT cmp_ok(get_cv_score(fit_regressor('TABLE time_series', '{"cv": 5}')), '<', 0.4::float8,
              'shuffled folds underestimate the error');
SELECT cmp_ok(get_cv_score(fit_regressor('TABLE time_series', '{"cv_time": "t"}')), '>', 0.7::float8,
              'cv_time prevents leakage between adjacent rows');
SELECT cmp_ok(get_cv_score(fit_regressor('TABLE time_series', '{"cv_group": "customer"}')), '>', 0.55::float8,
              'cv_group prevents leakage within a group');
SELECT is(get_feature_names(fit_regressor('TABLE time_series', '{"cv_group": "customer"}')), '{t}',
          'the cv_group column is not a feature');

SELECT is(get_cv_info(fit_regressor('SELECT * FROM small_table LIMIT 3', '{"cv": 10}')) -> 'folds', '3',
          'the fold count is reduced to the row count');
SELECT is(count_leaves(fit_regressor('SELECT * FROM small_table LIMIT 1', '{"cv": 10}')), 1,
          'cross-validation of one row gives one leaf');
SELECT ok(get_cv_score(fit_classifier('SELECT i, i = 1 AS y FROM small_table', '{"cv": 5}')) < 0.1,
          'cross-validation accepts a class with one row');
SELECT assert_error($$SELECT fit_regressor('TABLE small_table', '{"tune": {}}')$$, '22023', '"tune"');
SELECT assert_error($$SELECT fit_regressor('TABLE small_table', '{"tune": {"max_depth": []}}')$$, '22023',
                    'at least one candidate');
SELECT assert_error($$SELECT fit_regressor('TABLE small_table', '{"tune": {"max_dept": [1]}}')$$, '22023',
                    'max_depth');
SELECT assert_error($$SELECT fit_regressor('TABLE small_table', '{"tune": {"weight": ["x"]}}')$$, '22023',
                    'cannot be tuned');
SELECT assert_error($$SELECT fit_regressor('TABLE small_table', jsonb_build_object('tune', grid))
                      FROM to_jsonb(ARRAY(SELECT generate_series(1, 40))) candidates,
                           jsonb_build_object('max_depth', candidates, 'min_samples_leaf', candidates) grid$$,
                    '54000', '1000 combinations');
SELECT assert_error($$SELECT fit_regressor('TABLE small_table', '{"metric": "accuracy"}')$$, '22023', 'rmse');
SELECT assert_error($$SELECT fit_regressor('SELECT *, 1 AS t FROM small_table', '{"cv_time": "t"}')$$,
                    '22023', 'only one value');

SELECT assert_error($$SELECT fit_regressor('TABLE small_table', '{"cv": 30, "metric": "r2"}')$$, '22023',
                    'undefined on every fold');

SELECT * FROM finish();
ROLLBACK;
