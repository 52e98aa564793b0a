import sys

from portal_extract.cli import main

sys.exit(main())
