-- to_json, from_json and merge. test/reference covers the XGBoost and LightGBM importers.
BEGIN;
SELECT plan(25);

CREATE TABLE mixed AS SELECT *, 0.1 + random() AS w FROM generate_random_rows(0.7, 200);
CREATE TABLE test_models AS
SELECT concat_ws(' ', task, options) AS model_name,
       run_training('train_' || task, 'TABLE mixed', options) AS model
FROM unnest('{classifier, regressor}'::text[]) task,
     unnest(ARRAY['{}', '{"ccp_alpha": 0, "weight": "w"}',
                  '{"method": "forest", "n_trees": 9, "weight": "w"}',
                  '{"method": "boost", "n_trees": 9, "cv": 2}']::jsonb[]) options
UNION ALL
SELECT 'a model with a decision threshold', dtree.with_threshold(approval_model, true, 0.3)
FROM models;
SET LOCAL DateStyle = 'German';
SET LOCAL IntervalStyle = 'sql_standard';
SELECT ok(dtree.from_json(dtree.to_json(model)::text::jsonb) = model,
          model_name || ': the JSON round trip gives the same bytes')
FROM test_models;
SELECT is(dtree.to_json(approval_model) #>> '{trees,0,nodes,0,threshold}', '50000',
          'JSON shows a split threshold as text')
FROM models;
SELECT assert_error(format($$SELECT dtree.from_json(jsonb_set(dtree.to_json(approval_model), %L, %L))
                             FROM models$$,
                           path, value),
                    sqlstate, pattern)
FROM (VALUES ('{trees,0,nodes,0,feature}', '9', '22P02', 'trees\[0\].nodes\[0\].feature: .* got 9'),
             ('{trees,0,nodes}', '[]', '22P02', 'exactly one tree'),
             ('{trees,0,nodes,1,impurity}', '-1', '22P02', 'node 1 has impurity -1'),
             ('{task}', '"other"', '22P02', 'task: expected one of'),
             ('{format_version}', '99', '0A000', 'version 99')) t(path, value, sqlstate, pattern);

-- The shards differ in their labels and categories.
CREATE TABLE shards AS
SELECT *, CASE WHEN y = 0 OR word = 'x' THEN 1 WHEN y = 1 AND flag THEN 2 ELSE 3 END AS shard
FROM mixed;
CREATE TABLE forests AS
SELECT shard, count(*) AS row_count,
       dtree.train_classifier(p, 'y', jsonb_build_object('method', 'forest', 'n_trees', shard * 2)) AS model
FROM shards p GROUP BY shard;
CREATE TABLE merged AS SELECT dtree.merge(model) AS model FROM forests;
SELECT is(count(*), 150::bigint,
          'a merged forest predicts the mean of its inputs, weighted by their row counts')
FROM (SELECT *, 1 AS w, 1 AS shard FROM generate_random_rows(0.8, 50)) r, merged m,
     unnest('{0, 1, 2}'::text[]) label
WHERE abs(dtree.predict_proba(m.model, r, label)
          - (SELECT sum(row_count * coalesce((dtree.predict_proba(f.model, r) -> label)::float8, 0)) / 200
             FROM forests f)) <= 1e-12;
SELECT ok(dtree.merge(model ORDER BY shard DESC) = (TABLE merged),
          'merge does not depend on the input order')
FROM forests;
SELECT ok(dtree.info(model) @> '{"rows": 200, "trees": 12, "labels": ["0", "1", "2"]}',
          'info sums the rows and trees, and lists all labels')
FROM merged;
SELECT assert_predictions_agree(model, 'SELECT * FROM shards LIMIT 20',
                                'all prediction paths agree on a merged forest')
FROM merged;
SELECT is(dtree.merge(NULL), NULL, 'merging only NULL returns NULL');
SELECT assert_error(format($$SELECT dtree.merge(m)
                             FROM (VALUES (fit_model('forest', 'classifier', 'SELECT 1 AS x, 1 AS y')),
                                          (fit_model(%L, %L, %L))) t(m)$$,
                           method, task, rows_sql),
                    '22023', pattern)
FROM (VALUES ('boost', 'classifier', 'SELECT 1 AS x, 1 AS y', 'method is "boost"'),
             ('forest', 'regressor', 'SELECT 1 AS x, 1 AS y', 'their task'),
             ('forest', 'classifier', 'SELECT 1 AS x, 1 AS z, 1 AS y', 'feature 2: .*"z"'),
             ('forest', 'classifier', 'SELECT 1.0 AS x, 1 AS y',
              'type of "x"')) t(method, task, rows_sql, pattern);
SELECT assert_error($$SELECT dtree.merge(dtree.with_threshold(m, 2, 0.3))
                      FROM (VALUES (fit_model('forest', 'classifier', 'SELECT 1 AS x, unnest(ARRAY[1, 2]) AS y')),
                                   (fit_model('forest', 'classifier', 'SELECT 1 AS x, unnest(ARRAY[2, 3]) AS y'))) t(m)$$,
                    '22023', 'have a threshold, but the merged forest would have 3 classes');

SELECT * FROM finish();
ROLLBACK;
