
-- | Extracts the arrays from results that have several forms.
module MXLoom.Idioms.Results
  ( HasArrays (..),
    onlyArray,
    namedArrays,
    hostArrayDType,
  )
where

import Control.Exception (throwIO)
import Data.Maybe (catMaybes)
import GHC.Stack (HasCallStack)
import MXLoom.Internal.Classes
import qualified MXLoom.Internal.Element as Element
import MXLoom.Internal.Enums
import MXLoom.Internal.Errors (failure)
import MXLoom.Internal.HostArray (HostArray (..))
import MXLoom.Internal.Types

-- | Results that hold one array or several.
class HasArrays a where
  -- | All of the arrays, in order.
  allArrays :: a -> [NDArray]

instance HasArrays OneOrMore where
  allArrays (OneOrMoreNDArray array) = [array]
  allArrays (OneOrMoreNDArrayList arrays) = arrays

instance HasArrays Arrays where
  allArrays (ArraysNDArray array) = [array]
  allArrays (ArraysNDArrayList arrays) = arrays
  allArrays (ArraysNDArrayListList lists) = concat lists

instance HasArrays ArrayCollection where
  allArrays (ArrayCollectionNDArrayList arrays) = arrays
  allArrays (ArrayCollectionNDArrayMap pairs) = map snd pairs

instance HasArrays OptimizerState where
  allArrays (OptimizerStateNDArray array) = [array]
  allArrays (OptimizerStateNDArrayList arrays) = catMaybes arrays

-- | The array of a result that must have exactly one.
onlyArray :: (HasCallStack, HasArrays a) => a -> IO NDArray
onlyArray result = case allArrays result of
  [array] -> pure array
  arrays -> throwIO (failure "value" ("expected one array, but got " ++ show (length arrays)))

-- | The arrays of a file that must have names for them.
namedArrays :: HasCallStack => ArrayCollection -> IO [(String, NDArray)]
namedArrays (ArrayCollectionNDArrayMap pairs) = pure pairs
namedArrays (ArrayCollectionNDArrayList []) = pure []
namedArrays _ = throwIO (failure "value" "expected arrays with names, but these have none")

-- | The type of a host array's elements.
hostArrayDType :: HostArray -> DType
hostArrayDType (HostArray kind _ _) = case kind of
  Element.Float32 -> DTypeFloat32
  Element.Float64 -> DTypeFloat64
  Element.Float16 -> DTypeFloat16
  Element.UInt8 -> DTypeUint8
  Element.Int32 -> DTypeInt32
  Element.Int8 -> DTypeInt8
  Element.Int64 -> DTypeInt64
  Element.Bool -> DTypeBool
