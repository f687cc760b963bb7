project = "Field guide"
extensions = ["myst_parser", "sphinx_copybutton"]
html_theme = "furo"
