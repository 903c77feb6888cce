#!python
"""Stands in the wheel for `fsig` or `fsig-git`, and runs the real one from beside the package.

auditwheel's own stand-in looks only in the interpreter's folder for packages, and so fails after
`pip install --user` or `--target`.
"""

import importlib.util
import os
import sys

package = importlib.util.find_spec("fsig")
if package is None or package.origin is None:
    sys.exit("fsig: Python cannot find the package that this command was installed with")
name = os.path.basename(os.path.realpath(__file__))
os.execv(f"{os.path.dirname(package.origin)}.scripts/{name}", sys.argv)
