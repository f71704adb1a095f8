-- Creates the tutorial's tables. The real datasets come from Debian's python3-sklearn and python3-vega-datasets.

-- A loan is approved if the applicant has a credit history and an income above 50,000.
-- One label in fifty is inverted to add noise.
CREATE TABLE loans AS
SELECT id, age, income, credit_history, purpose,
       (credit_history AND income > 50000) <> (id % 50 = 7) AS approved
FROM (SELECT id, 21 + get_byte(random_bytes, 0) % 45 AS age, 20500 + 1000 * (get_byte(random_bytes, 1) % 70) AS income,
             get_byte(random_bytes, 2) % 4 > 0 AS credit_history,
             (ARRAY['car', 'home', 'study'])[1 + get_byte(random_bytes, 3) % 3] AS purpose
      FROM generate_series(1, 1000) id, sha256(id::text::bytea) random_bytes) applicants;
CREATE TABLE applications AS SELECT id, age, income, credit_history, purpose FROM loans WHERE id <= 20;

-- J. R. Quinlan, Induction of Decision Trees, 1986.
CREATE TABLE tennis (outlook text, temperature text, humidity text, windy boolean, play boolean);
INSERT INTO tennis VALUES
  ('sunny', 'hot', 'high', false, false), ('sunny', 'hot', 'high', true, false),
  ('overcast', 'hot', 'high', false, true), ('rainy', 'mild', 'high', false, true),
  ('rainy', 'cool', 'normal', false, true), ('rainy', 'cool', 'normal', true, false),
  ('overcast', 'cool', 'normal', true, true), ('sunny', 'mild', 'high', false, false),
  ('sunny', 'cool', 'normal', false, true), ('rainy', 'mild', 'normal', false, true),
  ('sunny', 'mild', 'normal', true, true), ('overcast', 'mild', 'high', true, true),
  ('overcast', 'hot', 'normal', false, true), ('rainy', 'mild', 'high', true, false);

-- R. A. Fisher and Edgar Anderson.
CREATE TABLE iris (sepal_length numeric, sepal_width numeric, petal_length numeric,
                   petal_width numeric, species text);
\copy iris FROM '/usr/lib/python3/dist-packages/sklearn/datasets/data/iris.csv' (FORMAT csv, HEADER)
UPDATE iris SET species = (ARRAY['setosa', 'versicolor', 'virginica'])[species::integer + 1];

-- Breast Cancer Wisconsin (Diagnostic): W. H. Wolberg, W. N. Street and O. L. Mangasarian.
SELECT format('CREATE TABLE tumours (%s, diagnosis text)',
              string_agg(format('%s_%s real', statistic, measure), ', ' ORDER BY s, m))
FROM unnest('{mean, error, worst}'::text[]) WITH ORDINALITY a(statistic, s),
     unnest('{radius, texture, perimeter, area, smoothness, compactness, concavity, concave_points,
              symmetry, fractal_dimension}'::text[]) WITH ORDINALITY b(measure, m) \gexec
\copy tumours FROM '/usr/lib/python3/dist-packages/sklearn/datasets/data/breast_cancer.csv' (FORMAT csv, HEADER)
ALTER TABLE tumours ADD id integer GENERATED ALWAYS AS IDENTITY;
UPDATE tumours SET diagnosis = CASE diagnosis WHEN '0' THEN 'malignant' ELSE 'benign' END;

-- Auto MPG: StatLib, Ernesto Ramos and David Donoho.
\set cars `cat /usr/lib/python3/dist-packages/vega_datasets/_data/cars.json`
CREATE TABLE cars AS
SELECT id::integer, (car ->> 'Miles_per_Gallon')::real AS mpg, (car ->> 'Cylinders')::integer AS cylinders,
       (car ->> 'Horsepower')::integer AS horsepower, (car ->> 'Weight_in_lbs')::integer AS weight,
       left(car ->> 'Year', 4)::integer AS year, car ->> 'Origin' AS origin
FROM jsonb_array_elements(:'cars') WITH ORDINALITY cars(car, id);
