"""InteractiveWorld's errors, as far as a simulator in the same process can have them."""

from taskpacks import InputError


class SimulatorError(InputError):
    pass


class SimulatorConfigError(SimulatorError):
    pass


class TaskNotFoundError(SimulatorError):
    pass


class TaskValidationError(SimulatorError):
    pass


class TaskCatalogError(SimulatorError):
    pass
