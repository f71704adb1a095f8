CREATE EXTENSION dtree;

-- A loan is approved if the applicant has a credit history and an income above 50,000. As noise, 2%
-- of the labels are flipped.
SELECT setseed(0.5) \gset
CREATE TABLE loans AS
SELECT id, age, income, credit_history, purpose,
       (credit_history AND income > 50000) <> (random() < 0.02) AS approved
FROM (SELECT id,
             21 + floor(random() * 45)::integer AS age,
             20500 + 1000 * floor(random() * 70)::integer AS income,
             random() < 0.75 AS credit_history,
             (ARRAY['car', 'home', 'study'])[1 + floor(random() * 3)] AS purpose
      FROM generate_series(1, 1000) id) applicants;

\set ECHO all
CREATE TABLE models AS
SELECT dtree.train_classifier(l, 'approved', '{"max_leaf_nodes": 3}') AS model FROM loans l;

SELECT dtree.to_text(model) AS tree FROM models \g (format=unaligned tuples_only=on)
\echo

SELECT l.income, l.credit_history, dtree.predict(m.model, l) AS decision,
       dtree.explain(m.model, l) AS reason
FROM loans l, models m ORDER BY l.id LIMIT 6;
