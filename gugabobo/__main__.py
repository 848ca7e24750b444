from gugabobo.cli import main

main()
