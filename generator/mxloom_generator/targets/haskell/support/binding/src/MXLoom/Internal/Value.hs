{-# LANGUAGE RankNTypes #-}

-- | The values that are passed through the C ABI.
module MXLoom.Internal.Value (Value (..)) where

import Control.Exception (SomeException)
import Data.ByteString (ByteString)
import GHC.Stack (HasCallStack)
import MXLoom.Internal.HostArray (HostArray)
import MXLoom.Internal.Object (Object)
import MXLoom.Internal.Syntax

data Value
  = Omitted
  | NoneValue
  | BoolValue !Bool
  | IntValue !Int
  | FloatValue !Double
  | StringValue String
  | BytesValue !ByteString
  | ListValue [Value]
  | TupleValue [Value]
  | MapValue [(Value, Value)]
  | ObjectValue !Object
  | ArrayValue !HostArray
  | ClosureValue ([Value] -> IO Value)
  | ExceptionValue SomeException
  | -- | An object that is made when it is passed: its class, its settings and its constructor.
    RecipeValue String [(String, Value)] (HasCallStack => IO Value)

-- | As the Haskell value that it stands for.
instance Show Value where
  showsPrec context value = case value of
    Omitted -> showString "Nothing"
    NoneValue -> showString "()"
    BoolValue truth -> shows truth
    IntValue number -> showsPrec context number
    FloatValue number -> showsPrec context number
    StringValue text -> shows text
    BytesValue bytes -> shows bytes
    ListValue items -> shows items
    TupleValue items -> showParen True (commaSeparated (map shows items))
    MapValue pairs -> shows pairs
    ObjectValue object -> shows object
    ArrayValue array -> showsPrec context array
    ClosureValue _ -> showsFunction
    ExceptionValue thrown -> showsPrec context thrown
    RecipeValue name settings _ -> showsApplied context name [shows settings]
