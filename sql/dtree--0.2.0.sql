\echo Use "CREATE EXTENSION dtree" to load this file. \quit

CREATE SCHEMA dtree;
GRANT USAGE ON SCHEMA dtree TO PUBLIC;
COMMENT ON SCHEMA dtree IS 'decision trees: train, score and explain in SQL';

-- Training

CREATE FUNCTION dtree.aggregate_deserialfn(state bytea, unused internal)
  RETURNS internal
  AS 'MODULE_PATHNAME', 'dtree_aggregate_deserialfn' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION dtree.aggregate_deserialfn(bytea, internal)
  IS 'internal: deserialization function for all parallel aggregates';

CREATE FUNCTION dtree.train_serialfn(state internal)
  RETURNS bytea
  AS 'MODULE_PATHNAME', 'dtree_train_serialfn' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION dtree.train_serialfn(internal)
  IS 'internal: serialization function for train_classifier and train_regressor';

CREATE FUNCTION dtree.train_combinefn(state internal, other internal)
  RETURNS internal
  AS 'MODULE_PATHNAME', 'dtree_train_combinefn' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION dtree.train_combinefn(internal, internal)
  IS 'internal: combine function for train_classifier and train_regressor';

CREATE FUNCTION dtree.train_finalfn(state internal)
  RETURNS bytea
  AS 'MODULE_PATHNAME', 'dtree_train_finalfn' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION dtree.train_finalfn(internal)
  IS 'internal: final function for train_classifier and train_regressor';

CREATE FUNCTION dtree.train_classifier_transfn(state internal, "row" "any", target text)
  RETURNS internal
  AS 'MODULE_PATHNAME', 'dtree_train_classifier_transfn' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION dtree.train_classifier_transfn(internal, "any", text)
  IS 'internal: transition function for train_classifier';

CREATE AGGREGATE dtree.train_classifier("row" "any", target text) (
  STYPE = internal, SSPACE = 65536, SFUNC = dtree.train_classifier_transfn,
  FINALFUNC = dtree.train_finalfn, FINALFUNC_MODIFY = READ_ONLY,
  COMBINEFUNC = dtree.train_combinefn, SERIALFUNC = dtree.train_serialfn,
  DESERIALFUNC = dtree.aggregate_deserialfn, PARALLEL = SAFE);
COMMENT ON AGGREGATE dtree.train_classifier("any", text)
  IS 'trains a classifier that predicts the column named by target';

CREATE FUNCTION dtree.train_classifier_transfn(state internal, "row" "any", target text, options jsonb)
  RETURNS internal
  AS 'MODULE_PATHNAME', 'dtree_train_classifier_transfn' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION dtree.train_classifier_transfn(internal, "any", text, jsonb)
  IS 'internal: transition function for train_classifier';

CREATE AGGREGATE dtree.train_classifier("row" "any", target text, options jsonb) (
  STYPE = internal, SSPACE = 65536, SFUNC = dtree.train_classifier_transfn,
  FINALFUNC = dtree.train_finalfn, FINALFUNC_MODIFY = READ_ONLY,
  COMBINEFUNC = dtree.train_combinefn, SERIALFUNC = dtree.train_serialfn,
  DESERIALFUNC = dtree.aggregate_deserialfn, PARALLEL = SAFE);
COMMENT ON AGGREGATE dtree.train_classifier("any", text, jsonb)
  IS 'trains a classifier that predicts the column named by target';

CREATE FUNCTION dtree.train_regressor_transfn(state internal, "row" "any", target text)
  RETURNS internal
  AS 'MODULE_PATHNAME', 'dtree_train_regressor_transfn' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION dtree.train_regressor_transfn(internal, "any", text)
  IS 'internal: transition function for train_regressor';

CREATE AGGREGATE dtree.train_regressor("row" "any", target text) (
  STYPE = internal, SSPACE = 65536, SFUNC = dtree.train_regressor_transfn,
  FINALFUNC = dtree.train_finalfn, FINALFUNC_MODIFY = READ_ONLY,
  COMBINEFUNC = dtree.train_combinefn, SERIALFUNC = dtree.train_serialfn,
  DESERIALFUNC = dtree.aggregate_deserialfn, PARALLEL = SAFE);
COMMENT ON AGGREGATE dtree.train_regressor("any", text)
  IS 'trains a regressor that predicts the column named by target';

CREATE FUNCTION dtree.train_regressor_transfn(state internal, "row" "any", target text, options jsonb)
  RETURNS internal
  AS 'MODULE_PATHNAME', 'dtree_train_regressor_transfn' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION dtree.train_regressor_transfn(internal, "any", text, jsonb)
  IS 'internal: transition function for train_regressor';

CREATE AGGREGATE dtree.train_regressor("row" "any", target text, options jsonb) (
  STYPE = internal, SSPACE = 65536, SFUNC = dtree.train_regressor_transfn,
  FINALFUNC = dtree.train_finalfn, FINALFUNC_MODIFY = READ_ONLY,
  COMBINEFUNC = dtree.train_combinefn, SERIALFUNC = dtree.train_serialfn,
  DESERIALFUNC = dtree.aggregate_deserialfn, PARALLEL = SAFE);
COMMENT ON AGGREGATE dtree.train_regressor("any", text, jsonb)
  IS 'trains a regressor that predicts the column named by target';

-- Scoring

CREATE FUNCTION dtree.predict_support(request internal)
  RETURNS internal
  AS 'MODULE_PATHNAME', 'dtree_predict_support' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION dtree.predict_support(internal)
  IS 'internal: planner support function for the scoring functions';

CREATE FUNCTION dtree.score_fields(
    model bytea, function regprocedure, result anyelement, label "any", names text[], VARIADIC fields "any")
  RETURNS anyelement
  AS 'MODULE_PATHNAME', 'dtree_score_fields' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION dtree.score_fields(bytea, regprocedure, anyelement, "any", text[], VARIADIC "any")
  IS 'internal: calls a scoring function with a row that the planner has expanded into columns';

CREATE FUNCTION dtree.predict(model bytea, "row" "any")
  RETURNS text
  AS 'MODULE_PATHNAME', 'dtree_predict' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE
  COST 100 SUPPORT dtree.predict_support;
COMMENT ON FUNCTION dtree.predict(bytea, "any")
  IS 'the label that a classifier predicts';

CREATE FUNCTION dtree.predict(model bytea, "row" "any", result anyelement)
  RETURNS anyelement
  AS 'MODULE_PATHNAME', 'dtree_predict_as' LANGUAGE c IMMUTABLE PARALLEL SAFE
  COST 100 SUPPORT dtree.predict_support;
COMMENT ON FUNCTION dtree.predict(bytea, "any", anyelement)
  IS 'the prediction in the type of the last argument, such as NULL::boolean';

CREATE FUNCTION dtree.predict_value(model bytea, "row" "any")
  RETURNS double precision
  AS 'MODULE_PATHNAME', 'dtree_predict_value' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE
  COST 100 SUPPORT dtree.predict_support;
COMMENT ON FUNCTION dtree.predict_value(bytea, "any")
  IS 'the value that a regressor predicts';

CREATE FUNCTION dtree.predict_proba(model bytea, "row" "any")
  RETURNS jsonb
  AS 'MODULE_PATHNAME', 'dtree_predict_proba' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE
  COST 100 SUPPORT dtree.predict_support;
COMMENT ON FUNCTION dtree.predict_proba(bytea, "any")
  IS 'the probability of each label';

-- The overloads with a label of type text let PostgreSQL resolve an untyped parameter such as $1.
CREATE FUNCTION dtree.predict_proba(model bytea, "row" "any", label text)
  RETURNS double precision
  AS 'MODULE_PATHNAME', 'dtree_predict_proba_of' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE
  COST 100 SUPPORT dtree.predict_support;
COMMENT ON FUNCTION dtree.predict_proba(bytea, "any", text)
  IS 'the probability of one label';

CREATE FUNCTION dtree.predict_proba(model bytea, "row" "any", label "any")
  RETURNS double precision
  AS 'MODULE_PATHNAME', 'dtree_predict_proba_of' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE
  COST 100 SUPPORT dtree.predict_support;
COMMENT ON FUNCTION dtree.predict_proba(bytea, "any", "any")
  IS 'the probability of one label';

CREATE FUNCTION dtree.predict_raw(model bytea, "row" "any")
  RETURNS double precision
  AS 'MODULE_PATHNAME', 'dtree_predict_raw' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE
  COST 100 SUPPORT dtree.predict_support;
COMMENT ON FUNCTION dtree.predict_raw(bytea, "any")
  IS 'the raw score, before the inverse link function, which equals the sum of the contributions';

CREATE FUNCTION dtree.predict_raw(model bytea, "row" "any", label text)
  RETURNS double precision
  AS 'MODULE_PATHNAME', 'dtree_predict_raw_of' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE
  COST 100 SUPPORT dtree.predict_support;
COMMENT ON FUNCTION dtree.predict_raw(bytea, "any", text)
  IS 'the raw score, before the inverse link function, which equals the sum of the contributions';

CREATE FUNCTION dtree.predict_raw(model bytea, "row" "any", label "any")
  RETURNS double precision
  AS 'MODULE_PATHNAME', 'dtree_predict_raw_of' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE
  COST 100 SUPPORT dtree.predict_support;
COMMENT ON FUNCTION dtree.predict_raw(bytea, "any", "any")
  IS 'the raw score, before the inverse link function, which equals the sum of the contributions';

CREATE FUNCTION dtree.leaf(model bytea, "row" "any")
  RETURNS integer
  AS 'MODULE_PATHNAME', 'dtree_leaf' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE
  COST 100 SUPPORT dtree.predict_support;
COMMENT ON FUNCTION dtree.leaf(bytea, "any")
  IS 'the node index of the leaf that the row reaches';

-- Explanations

CREATE FUNCTION dtree.explain(model bytea, "row" "any")
  RETURNS text
  AS 'MODULE_PATHNAME', 'dtree_explain' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE
  COST 100 SUPPORT dtree.predict_support;
COMMENT ON FUNCTION dtree.explain(bytea, "any")
  IS 'a one-line explanation of the prediction';

CREATE FUNCTION dtree.explain_path(model bytea, "row" "any", tree integer DEFAULT NULL)
  RETURNS TABLE (
    tree integer, step integer, node integer, feature text, value text, condition text, route text,
    samples bigint, impurity double precision, prediction text, probability double precision,
    predicted_value double precision)
  AS 'MODULE_PATHNAME', 'dtree_explain_path' LANGUAGE c IMMUTABLE PARALLEL SAFE
  COST 500 ROWS 8 SUPPORT dtree.predict_support;
COMMENT ON FUNCTION dtree.explain_path(bytea, "any", integer)
  IS 'the decision path of the row, from the root to its leaf';

CREATE FUNCTION dtree.contributions(model bytea, "row" "any")
  RETURNS TABLE (
    feature text, value text, contribution double precision, rank integer, label text, unit text)
  AS 'MODULE_PATHNAME', 'dtree_contributions' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE
  COST 5000 ROWS 20 SUPPORT dtree.predict_support;
COMMENT ON FUNCTION dtree.contributions(bytea, "any")
  IS 'the contribution of each feature to the prediction, as exact SHAP values';

CREATE FUNCTION dtree.contributions(model bytea, "row" "any", label text)
  RETURNS TABLE (
    feature text, value text, contribution double precision, rank integer, label text, unit text)
  AS 'MODULE_PATHNAME', 'dtree_contributions' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE
  COST 5000 ROWS 20 SUPPORT dtree.predict_support;
COMMENT ON FUNCTION dtree.contributions(bytea, "any", text)
  IS 'the contribution of each feature to the prediction, as exact SHAP values';

CREATE FUNCTION dtree.contributions(model bytea, "row" "any", label "any")
  RETURNS TABLE (
    feature text, value text, contribution double precision, rank integer, label text, unit text)
  AS 'MODULE_PATHNAME', 'dtree_contributions' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE
  COST 5000 ROWS 20 SUPPORT dtree.predict_support;
COMMENT ON FUNCTION dtree.contributions(bytea, "any", "any")
  IS 'the contribution of each feature to the prediction, as exact SHAP values';

-- Inspection and export

CREATE FUNCTION dtree.info(model bytea)
  RETURNS jsonb
  AS 'MODULE_PATHNAME', 'dtree_info' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION dtree.info(bytea)
  IS 'the model''s target, size and training options';

CREATE FUNCTION dtree.features(model bytea)
  RETURNS TABLE (
    "position" integer, name text, type text, importance double precision, used boolean,
    missing bigint, min text, max text, categories text[])
  AS 'MODULE_PATHNAME', 'dtree_features' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000 ROWS 20;
COMMENT ON FUNCTION dtree.features(bytea)
  IS 'the columns that the model was trained on';

CREATE FUNCTION dtree.nodes(model bytea)
  RETURNS TABLE (
    tree integer, node integer, parent integer, depth integer, feature text, threshold text,
    categories text[], missing_left boolean, other_left boolean, left_child integer,
    right_child integer, samples bigint, weight double precision, impurity double precision,
    gain double precision, prediction text, probabilities jsonb, predicted_value double precision)
  AS 'MODULE_PATHNAME', 'dtree_nodes' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000 ROWS 200;
COMMENT ON FUNCTION dtree.nodes(bytea)
  IS 'every node of the model, in preorder';

CREATE FUNCTION dtree.to_text(model bytea, tree integer DEFAULT 0, max_depth integer DEFAULT NULL)
  RETURNS text
  AS 'MODULE_PATHNAME', 'dtree_to_text' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION dtree.to_text(bytea, integer, integer)
  IS 'a tree as indented text';

CREATE FUNCTION dtree.to_dot(model bytea, tree integer DEFAULT 0, max_depth integer DEFAULT NULL)
  RETURNS text
  AS 'MODULE_PATHNAME', 'dtree_to_dot' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION dtree.to_dot(bytea, integer, integer)
  IS 'a tree in the DOT language of Graphviz';

CREATE FUNCTION dtree.to_svg(model bytea, tree integer DEFAULT 0, max_depth integer DEFAULT NULL)
  RETURNS text
  AS 'MODULE_PATHNAME', 'dtree_to_svg' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION dtree.to_svg(bytea, integer, integer)
  IS 'a tree as an SVG image';

CREATE FUNCTION dtree.rules(model bytea)
  RETURNS TABLE (
    tree integer, node integer, rule text, sql text, prediction text, probability double precision,
    predicted_value double precision, samples bigint)
  AS 'MODULE_PATHNAME', 'dtree_rules' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000 ROWS 100;
COMMENT ON FUNCTION dtree.rules(bytea)
  IS 'the conditions of each leaf, as readable text and as SQL';

CREATE FUNCTION dtree.to_sql(model bytea)
  RETURNS text
  AS 'MODULE_PATHNAME', 'dtree_to_sql' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION dtree.to_sql(bytea)
  IS 'a SQL expression that computes the prediction without the extension';

CREATE FUNCTION dtree.to_sql(model bytea, label text)
  RETURNS text
  AS 'MODULE_PATHNAME', 'dtree_to_sql' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION dtree.to_sql(bytea, text)
  IS 'a SQL expression that computes a label''s probability without the extension';

CREATE FUNCTION dtree.to_sql(model bytea, label "any")
  RETURNS text
  AS 'MODULE_PATHNAME', 'dtree_to_sql' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION dtree.to_sql(bytea, "any")
  IS 'a SQL expression that computes a label''s probability without the extension';

CREATE FUNCTION dtree.counterfactual(model bytea, "row" "any", label text, fixed text[] DEFAULT NULL)
  RETURNS TABLE (feature text, value text, needed text)
  AS 'MODULE_PATHNAME', 'dtree_counterfactual' LANGUAGE c IMMUTABLE PARALLEL SAFE
  COST 1000 ROWS 2 SUPPORT dtree.predict_support;
COMMENT ON FUNCTION dtree.counterfactual(bytea, "any", text, text[])
  IS 'the fewest and smallest changes that make a tree predict the label';

CREATE FUNCTION dtree.counterfactual(model bytea, "row" "any", label "any", fixed text[] DEFAULT NULL)
  RETURNS TABLE (feature text, value text, needed text)
  AS 'MODULE_PATHNAME', 'dtree_counterfactual' LANGUAGE c IMMUTABLE PARALLEL SAFE
  COST 1000 ROWS 2 SUPPORT dtree.predict_support;
COMMENT ON FUNCTION dtree.counterfactual(bytea, "any", "any", text[])
  IS 'the fewest and smallest changes that make a tree predict the label';

CREATE FUNCTION dtree.plot_transfn(state internal, model bytea, "row" "any", x text, y text)
  RETURNS internal
  AS 'MODULE_PATHNAME', 'dtree_plot_transfn' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 20;
COMMENT ON FUNCTION dtree.plot_transfn(internal, bytea, "any", text, text)
  IS 'internal: transition function for plot';

CREATE FUNCTION dtree.plot_finalfn(state internal)
  RETURNS text
  AS 'MODULE_PATHNAME', 'dtree_plot_finalfn' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION dtree.plot_finalfn(internal)
  IS 'internal: final function for plot';

CREATE AGGREGATE dtree.plot(model bytea, "row" "any", x text, y text) (
  STYPE = internal, SFUNC = dtree.plot_transfn,
  FINALFUNC = dtree.plot_finalfn, FINALFUNC_MODIFY = READ_ONLY, PARALLEL = SAFE);
COMMENT ON AGGREGATE dtree.plot(bytea, "any", text, text)
  IS 'an SVG scatter plot of the rows over the model''s predictions';

-- Statistics

CREATE TYPE dtree.split_point AS (
  threshold text, left_rows bigint, right_rows bigint, impurity double precision,
  gain double precision);
COMMENT ON TYPE dtree.split_point IS 'one candidate split in the result of split_curve';

CREATE FUNCTION dtree.statistics_serialfn(state internal)
  RETURNS bytea
  AS 'MODULE_PATHNAME', 'dtree_statistics_serialfn' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION dtree.statistics_serialfn(internal)
  IS 'internal: serialization function for entropy, gini, information_gain and split_curve';

CREATE FUNCTION dtree.statistics_combinefn(state internal, other internal)
  RETURNS internal
  AS 'MODULE_PATHNAME', 'dtree_statistics_combinefn' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION dtree.statistics_combinefn(internal, internal)
  IS 'internal: combine function for entropy, gini, information_gain and split_curve';

CREATE FUNCTION dtree.impurity_transfn(state internal, label "any")
  RETURNS internal
  AS 'MODULE_PATHNAME', 'dtree_impurity_transfn' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION dtree.impurity_transfn(internal, "any")
  IS 'internal: transition function for entropy and gini';

CREATE FUNCTION dtree.entropy_finalfn(state internal)
  RETURNS double precision
  AS 'MODULE_PATHNAME', 'dtree_entropy_finalfn' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION dtree.entropy_finalfn(internal)
  IS 'internal: final function for entropy';

CREATE AGGREGATE dtree.entropy(label "any") (
  STYPE = internal, SFUNC = dtree.impurity_transfn,
  FINALFUNC = dtree.entropy_finalfn, FINALFUNC_MODIFY = READ_ONLY,
  COMBINEFUNC = dtree.statistics_combinefn, SERIALFUNC = dtree.statistics_serialfn,
  DESERIALFUNC = dtree.aggregate_deserialfn, PARALLEL = SAFE);
COMMENT ON AGGREGATE dtree.entropy("any")
  IS 'the entropy of the labels, in bits';

CREATE FUNCTION dtree.gini_finalfn(state internal)
  RETURNS double precision
  AS 'MODULE_PATHNAME', 'dtree_gini_finalfn' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION dtree.gini_finalfn(internal)
  IS 'internal: final function for gini';

CREATE AGGREGATE dtree.gini(label "any") (
  STYPE = internal, SFUNC = dtree.impurity_transfn,
  FINALFUNC = dtree.gini_finalfn, FINALFUNC_MODIFY = READ_ONLY,
  COMBINEFUNC = dtree.statistics_combinefn, SERIALFUNC = dtree.statistics_serialfn,
  DESERIALFUNC = dtree.aggregate_deserialfn, PARALLEL = SAFE);
COMMENT ON AGGREGATE dtree.gini("any")
  IS 'the Gini impurity of the labels';

CREATE FUNCTION dtree.information_gain_transfn(state internal, feature "any", label "any")
  RETURNS internal
  AS 'MODULE_PATHNAME', 'dtree_information_gain_transfn' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION dtree.information_gain_transfn(internal, "any", "any")
  IS 'internal: transition function for information_gain';

CREATE FUNCTION dtree.information_gain_finalfn(state internal)
  RETURNS double precision
  AS 'MODULE_PATHNAME', 'dtree_information_gain_finalfn' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION dtree.information_gain_finalfn(internal)
  IS 'internal: final function for information_gain';

CREATE AGGREGATE dtree.information_gain(feature "any", label "any") (
  STYPE = internal, SFUNC = dtree.information_gain_transfn,
  FINALFUNC = dtree.information_gain_finalfn, FINALFUNC_MODIFY = READ_ONLY,
  COMBINEFUNC = dtree.statistics_combinefn, SERIALFUNC = dtree.statistics_serialfn,
  DESERIALFUNC = dtree.aggregate_deserialfn, PARALLEL = SAFE);
COMMENT ON AGGREGATE dtree.information_gain("any", "any")
  IS 'the reduction in entropy from a split with one branch per feature value, in bits';

CREATE FUNCTION dtree.split_curve_finalfn(state internal)
  RETURNS dtree.split_point[]
  AS 'MODULE_PATHNAME', 'dtree_split_curve_finalfn' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION dtree.split_curve_finalfn(internal)
  IS 'internal: final function for split_curve';

CREATE FUNCTION dtree.split_curve_transfn(state internal, feature "any", label "any")
  RETURNS internal
  AS 'MODULE_PATHNAME', 'dtree_split_curve_transfn' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION dtree.split_curve_transfn(internal, "any", "any")
  IS 'internal: transition function for split_curve';

CREATE AGGREGATE dtree.split_curve(feature "any", label "any") (
  STYPE = internal, SFUNC = dtree.split_curve_transfn,
  FINALFUNC = dtree.split_curve_finalfn, FINALFUNC_MODIFY = READ_ONLY,
  COMBINEFUNC = dtree.statistics_combinefn, SERIALFUNC = dtree.statistics_serialfn,
  DESERIALFUNC = dtree.aggregate_deserialfn, PARALLEL = SAFE);
COMMENT ON AGGREGATE dtree.split_curve("any", "any")
  IS 'the impurity and gain of every threshold of a feature';

CREATE FUNCTION dtree.split_curve_transfn(state internal, feature "any", label "any", criterion text)
  RETURNS internal
  AS 'MODULE_PATHNAME', 'dtree_split_curve_transfn' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION dtree.split_curve_transfn(internal, "any", "any", text)
  IS 'internal: transition function for split_curve';

CREATE AGGREGATE dtree.split_curve(feature "any", label "any", criterion text) (
  STYPE = internal, SFUNC = dtree.split_curve_transfn,
  FINALFUNC = dtree.split_curve_finalfn, FINALFUNC_MODIFY = READ_ONLY,
  COMBINEFUNC = dtree.statistics_combinefn, SERIALFUNC = dtree.statistics_serialfn,
  DESERIALFUNC = dtree.aggregate_deserialfn, PARALLEL = SAFE);
COMMENT ON AGGREGATE dtree.split_curve("any", "any", text)
  IS 'the impurity and gain of every threshold of a feature';

-- Pruning and tuning

CREATE FUNCTION dtree.pruning_path(model bytea)
  RETURNS TABLE (
    ccp_alpha double precision, leaves integer, impurity double precision,
    cv_error double precision, cv_std double precision)
  AS 'MODULE_PATHNAME', 'dtree_pruning_path' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000 ROWS 50;
COMMENT ON FUNCTION dtree.pruning_path(bytea)
  IS 'the cost-complexity pruning path, from the full tree to the root alone';

CREATE FUNCTION dtree.prune(model bytea, ccp_alpha double precision)
  RETURNS bytea
  AS 'MODULE_PATHNAME', 'dtree_prune' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION dtree.prune(bytea, double precision)
  IS 'the tree after cost-complexity pruning with ccp_alpha';

CREATE FUNCTION dtree.with_threshold(model bytea, label text, p double precision)
  RETURNS bytea
  AS 'MODULE_PATHNAME', 'dtree_with_threshold' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION dtree.with_threshold(bytea, text, double precision)
  IS 'a copy of a binary classifier that predicts label when its probability is at least p';

CREATE FUNCTION dtree.with_threshold(model bytea, label "any", p double precision)
  RETURNS bytea
  AS 'MODULE_PATHNAME', 'dtree_with_threshold' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION dtree.with_threshold(bytea, "any", double precision)
  IS 'a copy of a binary classifier that predicts label when its probability is at least p';

CREATE FUNCTION dtree.tuning(model bytea)
  RETURNS TABLE (
    rank integer, options jsonb, metric text, score double precision, score_std double precision)
  AS 'MODULE_PATHNAME', 'dtree_tuning' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 1000 ROWS 10;
COMMENT ON FUNCTION dtree.tuning(bytea)
  IS 'the candidates that cross-validation tried, best first';

-- Evaluation

CREATE FUNCTION dtree.evaluate_serialfn(state internal)
  RETURNS bytea
  AS 'MODULE_PATHNAME', 'dtree_evaluate_serialfn' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION dtree.evaluate_serialfn(internal)
  IS 'internal: serialization function for evaluate';

CREATE FUNCTION dtree.evaluate_combinefn(state internal, other internal)
  RETURNS internal
  AS 'MODULE_PATHNAME', 'dtree_evaluate_combinefn' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION dtree.evaluate_combinefn(internal, internal)
  IS 'internal: combine function for evaluate';

CREATE FUNCTION dtree.threshold_curve_serialfn(state internal)
  RETURNS bytea
  AS 'MODULE_PATHNAME', 'dtree_threshold_curve_serialfn' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION dtree.threshold_curve_serialfn(internal)
  IS 'internal: serialization function for threshold_curve';

CREATE FUNCTION dtree.threshold_curve_combinefn(state internal, other internal)
  RETURNS internal
  AS 'MODULE_PATHNAME', 'dtree_threshold_curve_combinefn' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION dtree.threshold_curve_combinefn(internal, internal)
  IS 'internal: combine function for threshold_curve';

CREATE FUNCTION dtree.evaluate_transfn(state internal, model bytea, "row" "any")
  RETURNS internal
  AS 'MODULE_PATHNAME', 'dtree_evaluate_transfn' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 100;
COMMENT ON FUNCTION dtree.evaluate_transfn(internal, bytea, "any")
  IS 'internal: transition function for evaluate';

CREATE FUNCTION dtree.evaluate_finalfn(state internal)
  RETURNS jsonb
  AS 'MODULE_PATHNAME', 'dtree_evaluate_finalfn' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION dtree.evaluate_finalfn(internal)
  IS 'internal: final function for evaluate';

CREATE AGGREGATE dtree.evaluate(model bytea, "row" "any") (
  STYPE = internal, SFUNC = dtree.evaluate_transfn,
  FINALFUNC = dtree.evaluate_finalfn, FINALFUNC_MODIFY = READ_ONLY,
  COMBINEFUNC = dtree.evaluate_combinefn, SERIALFUNC = dtree.evaluate_serialfn,
  DESERIALFUNC = dtree.aggregate_deserialfn, PARALLEL = SAFE);
COMMENT ON AGGREGATE dtree.evaluate(bytea, "any")
  IS 'classification or regression metrics of the model on the rows';

CREATE TYPE dtree.threshold_point AS (
  threshold double precision, tp bigint, fp bigint, tn bigint, fn bigint);
COMMENT ON TYPE dtree.threshold_point IS 'one decision threshold in the result of threshold_curve';

CREATE FUNCTION dtree.threshold_curve_transfn(state internal, score double precision, actual boolean)
  RETURNS internal
  AS 'MODULE_PATHNAME', 'dtree_threshold_curve_transfn' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION dtree.threshold_curve_transfn(internal, double precision, boolean)
  IS 'internal: transition function for threshold_curve';

CREATE FUNCTION dtree.threshold_curve_finalfn(state internal)
  RETURNS dtree.threshold_point[]
  AS 'MODULE_PATHNAME', 'dtree_threshold_curve_finalfn' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION dtree.threshold_curve_finalfn(internal)
  IS 'internal: final function for threshold_curve';

CREATE AGGREGATE dtree.threshold_curve(score double precision, actual boolean) (
  STYPE = internal, SFUNC = dtree.threshold_curve_transfn,
  FINALFUNC = dtree.threshold_curve_finalfn, FINALFUNC_MODIFY = READ_ONLY,
  COMBINEFUNC = dtree.threshold_curve_combinefn, SERIALFUNC = dtree.threshold_curve_serialfn,
  DESERIALFUNC = dtree.aggregate_deserialfn, PARALLEL = SAFE);
COMMENT ON AGGREGATE dtree.threshold_curve(double precision, boolean)
  IS 'the confusion matrix at every decision threshold';

-- JSON, import and merge

CREATE FUNCTION dtree.to_json(model bytea)
  RETURNS jsonb
  AS 'MODULE_PATHNAME', 'dtree_to_json' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION dtree.to_json(bytea)
  IS 'the whole model as JSON';

CREATE FUNCTION dtree.from_json(model jsonb)
  RETURNS bytea
  AS 'MODULE_PATHNAME', 'dtree_from_json' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION dtree.from_json(jsonb)
  IS 'a model from the output of to_json';

CREATE FUNCTION dtree.from_xgboost(model text, options jsonb DEFAULT NULL)
  RETURNS bytea
  AS 'MODULE_PATHNAME', 'dtree_from_xgboost' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION dtree.from_xgboost(text, jsonb)
  IS 'a model from XGBoost''s JSON';

CREATE FUNCTION dtree.from_xgboost(model bytea, options jsonb DEFAULT NULL)
  RETURNS bytea
  AS 'MODULE_PATHNAME', 'dtree_from_xgboost_binary' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION dtree.from_xgboost(bytea, jsonb)
  IS 'a model from the bytes of XGBoost''s UBJSON or JSON file';

CREATE FUNCTION dtree.from_lightgbm(model text, options jsonb DEFAULT NULL)
  RETURNS bytea
  AS 'MODULE_PATHNAME', 'dtree_from_lightgbm' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION dtree.from_lightgbm(text, jsonb)
  IS 'a model from LightGBM''s text format';

CREATE FUNCTION dtree.merge_transfn(state internal, model bytea)
  RETURNS internal
  AS 'MODULE_PATHNAME', 'dtree_merge_transfn' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION dtree.merge_transfn(internal, bytea)
  IS 'internal: transition function for merge';

CREATE FUNCTION dtree.merge_serialfn(state internal)
  RETURNS bytea
  AS 'MODULE_PATHNAME', 'dtree_merge_serialfn' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION dtree.merge_serialfn(internal)
  IS 'internal: serialization function for merge';

CREATE FUNCTION dtree.merge_combinefn(state internal, other internal)
  RETURNS internal
  AS 'MODULE_PATHNAME', 'dtree_merge_combinefn' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION dtree.merge_combinefn(internal, internal)
  IS 'internal: combine function for merge';

CREATE FUNCTION dtree.merge_finalfn(state internal)
  RETURNS bytea
  AS 'MODULE_PATHNAME', 'dtree_merge_finalfn' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION dtree.merge_finalfn(internal)
  IS 'internal: final function for merge';

CREATE AGGREGATE dtree.merge(model bytea) (
  STYPE = internal, SFUNC = dtree.merge_transfn,
  FINALFUNC = dtree.merge_finalfn, FINALFUNC_MODIFY = READ_ONLY,
  COMBINEFUNC = dtree.merge_combinefn, SERIALFUNC = dtree.merge_serialfn,
  DESERIALFUNC = dtree.aggregate_deserialfn, PARALLEL = SAFE);
COMMENT ON AGGREGATE dtree.merge(bytea)
  IS 'combines separately trained random forests into one';
