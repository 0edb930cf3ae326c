
-- | What arrays and symbols have in common.
module MXLoom.Idioms.Tensor
  ( Tensor (..),
    operand,
    operands,
    wholeNumber,
  )
where

import Data.Bits (toIntegralSized)
import Data.Foldable (toList)
import GHC.Stack (HasCallStack)
import qualified MXLoom.Internal.Call as Call
import MXLoom.Internal.Classes
import MXLoom.Internal.Decode (FromValue)
import MXLoom.Internal.Enums (DType)
import MXLoom.Internal.Object (IsObject (..))
import MXLoom.Internal.Types (OneOrMore (..))
import MXLoom.Internal.Value

-- | What operators work on: an 'NDArray' or a 'Symbol'.
class (IsObject t, FromValue t) => Tensor t where
  combineWith :: HasCallStack => [Value] -> IO t

  -- | Arithmetic with broadcasting, from the names of the operation and of its operator.
  broadcast :: HasCallStack => String -> String -> t -> t -> IO t

  -- | A graph may not know it yet.
  knownDType :: HasCallStack => t -> IO (Maybe DType)

  -- | Calls an operator, from its name, the node's name, and its inputs and settings.
  operate :: HasCallStack => String -> Value -> [Value] -> IO t

  -- | The outputs of a custom operator, from its name and the node's.
  operateCustom :: (HasCallStack, Foldable f) => String -> Value -> f t -> IO [t]

instance Tensor NDArray where
  combineWith = Call.run "NDArray.combine_exactly"

  -- The operator itself would make the sum of two sparse arrays dense.
  broadcast operation _ left right = combineWith [operand left, StringValue operation, operand right]
  knownDType array = Call.run "NDArray.dtype" [operand array]
  operate operator name arguments = Call.run ("nd." ++ operator) (arguments ++ [Omitted, name])
  operateCustom operator name inputs = do
    result <- Call.run "nd.custom" [operands inputs, StringValue operator, name]
    pure $ case result of
      OneOrMoreNDArray array -> [array]
      OneOrMoreNDArrayList arrays -> arrays

instance Tensor Symbol where
  combineWith = Call.runLocated "Symbol.combine_exactly"
  broadcast _ operator left right = operate operator Omitted [operand left, operand right]
  knownDType node = Call.run "Symbol.known_dtype" [operand node]
  operate operator name arguments = Call.runLocated ("sym." ++ operator) (arguments ++ [name])
  operateCustom operator name inputs = do
    node <- Call.runLocated "sym.custom_node" [operands inputs, StringValue operator, name]
    outputs <- Call.run "Symbol.list_outputs" [operand (node :: Symbol)]
    case outputs :: [String] of
      [_] -> pure [node]
      _ -> mapM (\n -> Call.run "Symbol.output" [operand node, IntValue n]) [0 .. length outputs - 1]

operand :: IsObject t => t -> Value
operand = ObjectValue . toObject

operands :: (Foldable f, IsObject t) => f t -> Value
operands = ListValue . map operand . toList

-- | An operator's scalar is a 'Double', unless that would round it.
wholeNumber :: Integer -> Value
wholeNumber number
  | truncate rounded == number = FloatValue rounded
  | otherwise = maybe (FloatValue rounded) IntValue (toIntegralSized number)
  where
    rounded = fromInteger number
