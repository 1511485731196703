from egoboard.cli import main

main()
