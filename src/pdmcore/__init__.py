"""Small, fast deformable shape models: find landmarks and track them in live video.

Names load on first use, so that a program which only loads a model and fits it never pays for
importing OpenCV, SciPy or Numba. `__init__.pyi` lists them.
"""

import lazy_loader

__version__ = "0.3.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
