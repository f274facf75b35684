from mcplay.cli import main

main()
