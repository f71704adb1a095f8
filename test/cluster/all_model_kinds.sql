-- Trains one model of each kind, on rows that are identical on every server.
CREATE EXTENSION dtree;
SET client_min_messages = warning;
CREATE TABLE examples AS
SELECT get_byte(random_bytes, 0) % 7 AS n,
       (get_byte(random_bytes, 1) / 10.0)::numeric(4, 1) AS price,
       nullif(get_byte(random_bytes, 2) % 9, 0)::real / 4 AS r,
       date '2024-01-01' + get_byte(random_bytes, 3) AS day,
       get_byte(random_bytes, 4) * interval '1 hour' AS span,
       'kind ' || get_byte(random_bytes, 5) % 20 AS kind,
       get_byte(random_bytes, 0) % 7 + get_byte(random_bytes, 1) / 60 +
         get_byte(random_bytes, 5) % 4 + get_byte(random_bytes, 6) % 2 AS y
FROM generate_series(1, 300) i, sha256(i::text::bytea) random_bytes;
CREATE VIEW binary_examples AS SELECT n, price, r, day, span, kind, y > 6 AS y FROM examples;
CREATE VIEW multiclass_examples AS SELECT n, price, r, day, span, kind, y / 5 AS y FROM examples;

CREATE TABLE stored_models (name text, model bytea);
INSERT INTO stored_models SELECT 'tuned', dtree.with_threshold(dtree.train_classifier(t, 'y',
  '{"max_depth": 3, "ccp_alpha": "cv", "tune": {"criterion": ["gini", "entropy"]}}'), true, 0.3) FROM binary_examples t;
INSERT INTO stored_models SELECT 'automatic', dtree.train_regressor(t, 'y') FROM multiclass_examples t;
INSERT INTO stored_models SELECT 'forest', dtree.train_classifier(t, 'y',
  '{"method": "forest", "n_trees": 3, "max_depth": 2}') FROM multiclass_examples t;
INSERT INTO stored_models SELECT 'merged', dtree.merge(model) FROM (
  SELECT dtree.train_regressor(t, 'y', '{"method": "forest", "n_trees": 2, "max_depth": 2}') AS model
  FROM examples t GROUP BY n < 2) forests;
INSERT INTO stored_models SELECT 'logit', dtree.train_classifier(t, 'y',
  '{"method": "boost", "n_trees": 3, "max_depth": 2, "monotone": {"n": 1}}') FROM binary_examples t;
INSERT INTO stored_models SELECT 'softmax', dtree.train_classifier(t, 'y',
  '{"method": "boost", "n_trees": 2, "max_depth": 2}') FROM multiclass_examples t;
INSERT INTO stored_models SELECT 'poisson', dtree.train_regressor(t, 'y',
  '{"method": "boost", "n_trees": 3, "max_depth": 2, "loss": "poisson"}') FROM examples t;
