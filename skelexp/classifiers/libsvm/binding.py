"""LIBSVM's C interface on NumPy memory, without the per-value conversion that its wrapper does."""

import ctypes

import numpy as np
import scipy.sparse  # noqa: F401  (LIBSVM would import it under a bare except, which swallows Ctrl-C)
from libsvm.svm import PRINT_STRING_FUN, kernel_names, libsvm, svm_node, svm_parameter, svm_problem

from skelexp.skeleton import Array, Indices

_NODE = np.dtype(svm_node)
_DOUBLES, _INTS = ctypes.POINTER(ctypes.c_double), ctypes.POINTER(ctypes.c_int)

# LIBSVM reports on every pair of classes, and a Python callback would take the GIL each time.
# This C function reads one integer from the message and does nothing.
_SILENCE = ctypes.cast(libsvm.svm_get_svm_type, PRINT_STRING_FUN)


class Solver:
    """Trains on one matrix: a Gram matrix (``kernel="precomputed"``), or vectors. Use it in one thread."""

    def __init__(self, matrix: Array, kernel: str, gamma: float, cache_mb: float) -> None:
        rows, columns = matrix.shape
        self._nodes = np.empty((rows, columns + 1), _NODE)
        if kernel == "precomputed":  # LIBSVM reads no index of these nodes
            self._nodes["value"][:, 0] = np.arange(1, rows + 1)
            self._nodes["value"][:, 1:] = matrix
        else:
            self._nodes["index"] = [*range(1, columns + 1), -1]
            self._nodes["value"][:, :-1] = matrix
        self._rows = self._nodes.ctypes.data + np.arange(rows, dtype=np.uintp) * self._nodes.strides[0]
        self._problem = svm_problem.__new__(svm_problem)
        # Its constructor would turn LIBSVM's printing back on, for the other threads too.
        self._parameter = svm_parameter.__new__(svm_parameter)
        self._parameter.set_to_default_values()
        self._parameter.kernel_type = kernel_names[kernel.upper()]
        self._parameter.gamma, self._parameter.cache_size = gamma, max(cache_mb, 1)
        libsvm.svm_set_print_string_function(_SILENCE)
        # OpenMP slows small problems up to 90 times and hangs after a fork. The setting is per thread.
        if hasattr(libsvm, "omp_set_num_threads"):
            libsvm.omp_set_num_threads(1)

    def aim(self, targets: Indices, weights: Array, rows: Indices | None = None) -> None:
        """Set the class, counted from 0, of all or some rows, and each class's factor on C."""
        self._targets = np.array(targets, dtype=float)
        self._chosen = self._rows if rows is None else self._rows[rows]
        self._problem.l = len(targets)
        self._problem.y = self._targets.ctypes.data_as(_DOUBLES)
        self._problem.x = self._chosen.ctypes.data_as(ctypes.POINTER(ctypes.POINTER(svm_node)))
        self._classes, self._weights = np.arange(len(weights), dtype=np.intc), np.array(weights, dtype=float)
        self._parameter.nr_weight = len(weights)
        self._parameter.weight_label = self._classes.ctypes.data_as(_INTS)
        self._parameter.weight = self._weights.ctypes.data_as(_DOUBLES)

    def train(self, C: float) -> tuple[Array, Array]:
        """The coefficients (rows, classes - 1) and rho, with classes in order of first appearance."""
        self._parameter.C = C
        handle = libsvm.svm_train(self._problem, self._parameter)
        model = handle.contents
        count, others = model.l, model.nr_class - 1
        support = np.frombuffer(ctypes.string_at(model.sv_indices, 4 * count), np.intc) - 1
        packed = b"".join([ctypes.string_at(row, 8 * count) for row in model.sv_coef[:others]])
        offsets = np.frombuffer(ctypes.string_at(model.rho, 4 * others * (others + 1)))
        libsvm.svm_free_and_destroy_model(ctypes.pointer(handle))
        coefficients = np.zeros((len(self._targets), others))
        coefficients[support] = np.frombuffer(packed).reshape(others, count).T
        return coefficients, offsets
