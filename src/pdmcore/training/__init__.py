"""Training: Python builds the tensors, sampling images through the same C++ code that fits.

Start with `pipeline.py`, which is the course of every training. Imports run from the top of this
list to the bottom.

- `choice.py` chooses between the Cascade and the Network.
- `methods/` has one `Method` for each fitter, and one for the labelling page's draft. A method
  holds a budget and the order of its steps.
- `pipeline.py` runs a method, `method.py` says what one must provide, and `held_out.py` measures
  the result.
- `confidence/` learns the judge, its calibration, presence and the attributes.
- `steps/` and `detectors/` learn each kind of step and detector.
- `network/` is the gradient descent of every network. Only its worker process imports JAX.
- `session.py` is what every part is trained from, `search.py` holds a fitter's trained steps, and
  `splits.py` says what is held out.
- `examples/` makes the examples, augmentations, starts and empty pictures.
- `solvers/` has ridge and logistic regression, and the support vector machine.
- `options.py` has the options, `architecture.py` a network's graph, `states.py` shapes as the core
  sees them, `folds.py` the numbering of fold models, and `workers.py` and `blas.py` the threads.

Some words have one meaning throughout.

- A *part* is a frozen record in `model/parts/`, whose fields are tensors of the model file.
- A *step* is a part that moves the shape, and a *search* is a fitter's steps in order.
- An *expert* is a set of linear functions of one landmark's descriptor.
- The *judge* gives a fit its confidence, and each point its uncertainty and visibility.
- *Presence* is the test of whether a fit lies on an object at all.
- An *example* is a labelled photo under a smooth warp, which keeps its labels exact.
- A *fold model* is trained without one fold of the photos. See `folds.py`.

A `Session` does not change. Each part takes its own generator from `session.generator(name)`, which
depends only on the seed and the name. So a part can be skipped, cached or changed, and the others
stay the same to the bit.

To extend training:

- A new fitter is a `Method` with `session` and `search`. It may override `detectors`.
- A new augmentation is a function that changes a `Picture`.
- A new option is a field in `options.py`. The signature of `train` follows from it.
- A loop goes through `session.workers.map`, or `map_random` if it draws numbers. Both check for
  cancellation. Its function must not share a generator, or write where another does.
"""
