root: true
extends: eslint:recommended
env:
  browser: true
  es2021: true
  jquery: true
parserOptions:
  sourceType: module
globals:
  L: readonly
rules:
  no-console: warn
  no-unused-vars: warn
  no-debugger: warn
  no-alert: "off"
  eqeqeq: warn
  prefer-const: warn
  semi: error
  no-trailing-spaces: warn
  eol-last: warn
