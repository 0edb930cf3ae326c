python-argument-dropped:
  title: Trainer.step does not pass on ignore_stale_grad
  file: _api/gluon_parameter.py
  find: call("Trainer.step", self, batch_size, ignore_stale_grad)
  replace: call("Trainer.step", self, batch_size, False)

python-handles-leak:
  title: A collected object never releases its handle
  file: _support/objects.py
  find: _handle_entry=library.link.own(handle)
  replace: _handle_entry=vars(library).setdefault(str(handle), library.link.own(handle))

python-warnings-lost:
  title: The runtime's warnings are swallowed
  file: _support/startup.py
  find: warnings.warn(message, stacklevel=calls.user_frame()[1] + 1)
  replace: pass

python-column-major-array:
  title: A NumPy array crosses in column-major order
  file: _support/values.py
  find: np.asarray(array, dtype, order="C")
  replace: np.asarray(array, dtype, order="F")
