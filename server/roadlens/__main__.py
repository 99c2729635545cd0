from roadlens.cli.main import main

main()
