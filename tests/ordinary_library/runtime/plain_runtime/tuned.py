from .models import Model


class Model(Model):
    def predict_twice(self):
        return 2 * self.predict()
