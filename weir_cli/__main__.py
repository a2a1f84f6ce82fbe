from weir_cli.main import main

main()
