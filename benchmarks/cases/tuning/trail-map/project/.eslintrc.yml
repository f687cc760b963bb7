root: true
extends: eslint:recommended
reportUnusedDisableDirectives: true
ignorePatterns: [dist, vendor]
env:
  browser: true
  es2021: true
  worker: true
parserOptions:
  ecmaVersion: 2018
  sourceType: module
  ecmaFeatures:
    impliedStrict: true
globals:
  maplibregl: readonly
rules:
  no-console: error
  no-unused-vars: error
  no-alert: error
  eqeqeq: error
  prefer-const: error
  semi: error
  curly: error
  camelcase: error
  dot-notation: error
  no-var: error
  no-shadow: error
  no-eval: error
  no-param-reassign: error
  no-nested-ternary: warn
  no-unused-expressions: error
  no-unsafe-optional-chaining: error
  object-shorthand: warn
  prefer-template: warn
  consistent-return: error
