from whybreak.cli import main

main()
