-- Creates every kind of database object that can contain a call to a scoring function. The dump and
-- upgrade tests check that these objects still work afterwards.
SET client_min_messages = warning;
CREATE EXTENSION dtree;
CREATE TABLE models AS
SELECT dtree.train_classifier(t, 'y', '{"max_depth": 1}') AS model
FROM (SELECT x, 'a' AS kind, x > 50 AS y FROM generate_series(1, 100) x) t;
SELECT format('CREATE FUNCTION get_model() RETURNS bytea IMMUTABLE PARALLEL SAFE RETURN %L::bytea', model)
FROM models \gexec

CREATE TABLE items (
  x integer,
  kind text,
  generated boolean GENERATED ALWAYS AS (dtree.predict(get_model(), ROW(x, 'a'), NULL::boolean)) STORED,
  triggered text);
CREATE INDEX ON items (dtree.leaf(get_model(), items));
CREATE FUNCTION set_prediction() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  NEW.triggered := dtree.predict((SELECT model FROM public.models), NEW);
  RETURN NEW;
END $$;
CREATE TRIGGER set_prediction BEFORE INSERT ON items FOR EACH ROW EXECUTE FUNCTION set_prediction();
INSERT INTO items (x, kind) SELECT x, 'a' FROM generate_series(1, 100) x;

CREATE VIEW report AS
SELECT x, dtree.predict(model, i) AS label, dtree.predict_proba(model, i, true) AS probability,
       dtree.predict(model, '{"x": 1}') AS literal, dtree.explain(model, i) AS reason
FROM items i, models;
CREATE MATERIALIZED VIEW materialized_report AS TABLE report;
