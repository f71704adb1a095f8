-- The training aggregates return the same model under every kind of aggregate call and plan.
BEGIN;
SELECT plan(14);

CREATE TABLE points AS
SELECT i % 7 AS g, i % 101 AS a, i % 101 AS a_copy, sin(i)::real AS b, 'c' || i % 40 AS c,
       nullif(i * 31 % 5, 4) AS y
FROM generate_series(1, 20000) i;
ANALYZE points;
\set train 'dtree.train_classifier(p, ''y'', ''{"max_depth": 6}'')'
SET LOCAL max_parallel_workers_per_gather = 0;
CREATE TABLE serial_model AS SELECT :train AS model FROM points p;
CREATE TABLE group_models AS
SELECT k AS g, (SELECT :train FROM points p WHERE g = k) AS model FROM generate_series(0, 6) k;

SELECT ok(:train = (TABLE serial_model), 'the model does not depend on the row order')
FROM (SELECT * FROM points ORDER BY random()) p;
SELECT ok(dtree.train_classifier(p, 'y', '{"max_depth": 6}' ORDER BY b DESC) = (TABLE serial_model),
          'ORDER BY inside the aggregate does not change the model')
FROM points p;
SELECT ok(dtree.train_classifier(p, 'y', '{"seed": null,   "max_depth": "6"}') = (TABLE serial_model),
          'equivalent JSON for the options gives the same model') FROM points p;
SELECT ok(:train FILTER (WHERE g = 3) = (SELECT model FROM group_models WHERE g = 3),
          'FILTER trains on the matching rows only')
FROM points p;
SELECT set_eq(format('SELECT g, %s FROM points p GROUP BY g', :'train'), 'TABLE group_models',
              'GROUP BY trains one model per group');
SELECT set_eq(format('SELECT g, %s FROM points p GROUP BY ROLLUP (g)', :'train'),
              'TABLE group_models UNION SELECT NULL, model FROM serial_model',
              'ROLLUP trains one model per group and one on all rows');
SELECT results_eq($$
  SELECT dtree.info(dtree.train_regressor(t, 'y') OVER (ORDER BY x ROWS 2 PRECEDING)) ->> 'rows'
  FROM (SELECT x, x AS y FROM generate_series(1, 4) x) t$$, ARRAY['1', '2', '3', '3'],
                  'a window function trains on the rows of its frame');
SELECT results_eq($$
  SELECT dtree.info(dtree.train_classifier(p, 'y', jsonb_build_object('max_depth', g))) ->> 'depth'
  FROM points p WHERE g IN (1, 2) GROUP BY g ORDER BY g$$, ARRAY['1', '2'],
                  'each group can have its own options');
SELECT ok(dtree.info(dtree.train_classifier(l, 'approved')) @> '{"rows": 10, "rows_skipped": 10}',
          'NULL rows of an outer join are skipped')
FROM generate_series(-9, 10) i LEFT JOIN loans l ON id = i;

SET LOCAL max_parallel_workers_per_gather = 3;
CALL force_parallel_plans();
SELECT matches(get_plan(format('SELECT %s FROM points p', :'train')), 'PARTIAL dtree',
               'the plan is parallel');
CREATE TABLE parallel_model AS SELECT :train AS model FROM points p;
SELECT ok((TABLE parallel_model) = (TABLE serial_model),
          'a parallel plan gives the same model bytes');

CREATE TABLE partitioned_points (LIKE points) PARTITION BY HASH (a);
CREATE TABLE partition0 PARTITION OF partitioned_points FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE partition1 (y integer, c text, b real, a_copy integer, a integer, g integer);
ALTER TABLE partitioned_points ATTACH PARTITION partition1 FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO partitioned_points TABLE points;
ANALYZE partitioned_points;
SET LOCAL enable_partitionwise_aggregate = on;
SELECT matches(get_plan(format('SELECT g, %s FROM partitioned_points p GROUP BY g', :'train')),
               'Gather.*Append.*PARTIAL dtree', 'workers aggregate each partition');
CREATE TABLE partitionwise_models AS SELECT g, :train AS model FROM partitioned_points p GROUP BY g;
SELECT set_eq('TABLE partitionwise_models', 'TABLE group_models',
              'partitionwise aggregation gives the same model for each group');
SELECT is((SELECT sum(dtree.leaf(model, p)) FROM partitioned_points p),
          (SELECT sum(dtree.leaf(model, p)) FROM points p),
          'the columns of a partition with another column order are matched by name')
FROM serial_model;

SELECT * FROM finish();
ROLLBACK;
