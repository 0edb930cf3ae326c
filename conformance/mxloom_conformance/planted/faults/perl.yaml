perl-integer-through-double:
  title: An integer result passes through a double
  file: native/values.h
  find: return newSViv(value->as.integer);
  replace: return newSViv((IV)(NV)value->as.integer);

perl-false-is-true:
  title: A boolean argument is true if it is defined
  file: lib/AI/MXLoom/Internal/Encode.pm
  find: '[ BOOL, $value != 0 ]'
  replace: '[ BOOL, defined $value ]'

perl-update-is-step:
  title: Trainer's update calls step
  file: lib/AI/MXLoom/Gluon/Trainer.pm
  find: method( 'Trainer.update', @_ )
  replace: method( 'Trainer.step', @_ )
