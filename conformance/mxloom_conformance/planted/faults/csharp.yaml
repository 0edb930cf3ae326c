csharp-key-cut-to-32-bits:
  title: A 64-bit key is cut to 32 bits
  file: MXLoom/Unions/Keys.cs
  find: operator Keys(long value) => new(value);
  replace: operator Keys(long value) => new((long)(int)value);

csharp-argument-dropped:
  title: Trainer's constructor does not pass on updateOnKVStore
  file: MXLoom/Classes/Parameter/Trainer.cs
  find: '                updateOnKVStore,'
  replace: '                null,'

csharp-wrong-exception:
  title: A failed precondition is thrown as an invalid value
  file: MXLoom/Interop/Catalog.cs
  find: '"assertion" => new PreconditionException(message)'
  replace: '"assertion" => new InvalidValueException(message)'
