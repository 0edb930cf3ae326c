class NotFittedError(ValueError):
    pass


class Model:
    def predict(self):
        raise NotFittedError("call fit first")
