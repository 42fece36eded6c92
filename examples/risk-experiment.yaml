# Runs on the bundled example:
#   tenderlens load example
#   tenderlens risk experiment examples/risk-experiment.yaml
name: example
outcome: upheld_complaint

features:  # every algorithm is tried with each set
  everything: [tender, identity, rates, counts, network, text, topics, similar]
  no text: [tender, identity, rates]

algorithms:  # scikit-learn's parameters; a list is a grid
  extra_trees:
    n_estimators: 100
    min_samples_leaf: [3, 10]
  gradient_boosting:
    max_iter: 60
    l2_regularization: 5
  logistic_regression:
    C: [0.1, 1]

validation:
  as_of_date: 2025-07-01
  train_lag: all
  test_lag: 180
  aod_lag: 180
  blind_gap: 30
  number_of_folds: null
  test_date_limit: 2026-09-30

evaluation:
  share: 30
  attribute: value_band
  min_parity: 0.3
  tie: 0.01
