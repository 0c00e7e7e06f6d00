from fstag.cli.main import main

main()
