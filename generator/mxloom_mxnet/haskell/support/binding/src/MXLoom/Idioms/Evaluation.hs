
-- | Computes formulas. A part that several others share is computed once.
module MXLoom.Idioms.Evaluation (eval, evalAll) where

import Control.Exception (evaluate, throwIO)
import Control.Monad (foldM)
import Data.Foldable (toList)
import Data.Functor.Identity (Identity (..))
import Data.IORef
import Data.IntMap.Strict (IntMap, (!))
import qualified Data.IntMap.Strict as IntMap
import qualified Data.IntSet as IntSet
import GHC.Stack (HasCallStack)
import MXLoom.Idioms.Expression (Expr (..), Operand (..), Operation (..), unary)
import MXLoom.Idioms.Tensor
import MXLoom.Internal.Errors (failure)
import MXLoom.Internal.Lifetime (dispose, keep, withDisposal)
import MXLoom.Internal.Value
import qualified MXLoom.Op as Op
import System.Mem.StableName

-- | An operand that is known at the start, or the result of the step with this number.
data Source t = Given (Operand t) | Result !Int

data Step t = Step !Int (Operation t) [Source t]

-- | Computes a new array, or builds a graph, in the caller's scope. Each intermediate array is
-- released after its last use.
eval :: (HasCallStack, Tensor t) => Expr t -> IO t
eval = fmap runIdentity . evalAll . Identity

-- | Evaluates several formulas together, so that they share their common parts.
evalAll :: (HasCallStack, Tensor t, Traversable f) => f (Expr t) -> IO (f t)
evalAll formulas = do
  (steps, sources) <- schedule (fmap copied formulas)
  results <- traverse resultOf sources
  let lastUses =
        IntMap.fromList [(used, number) | Step number _ inputs <- steps, Result used <- inputs]
          `IntMap.withoutKeys` IntSet.fromList (toList results)
  withDisposal $ do
    values <- foldM (perform lastUses) IntMap.empty steps
    traverse (keep . (values !)) results
  where
    copied leaf@Leaf {} = unary "identity" [] Op.identity leaf
    copied other = other
    resultOf (Result number) = pure number
    resultOf (Given _) =
      throwIO (failure "type" "the formula is only a number: it has no array or symbol in it")

perform :: (HasCallStack, Tensor t) => IntMap Int -> IntMap t -> Step t -> IO (IntMap t)
perform lastUses values (Step number (Operation operation) inputs) = do
  value <- operation (map known inputs)
  let finished = [used | Result used <- inputs, IntMap.lookup used lastUses == Just number]
  mapM_ (dispose . (values !)) finished
  pure $! IntMap.insert number value (foldr IntMap.delete values finished)
  where
    known (Given given) = given
    known (Result used) = Computed (values ! used)

-- | The nodes in topological order. Stable names reveal which of them are shared.
schedule :: Traversable f => f (Expr t) -> IO ([Step t], f (Source t))
schedule formulas = do
  seen <- newIORef IntMap.empty
  steps <- newIORef []
  let visit formula = do
        forced <- evaluate formula
        case forced of
          Whole number -> pure (Given (Number (wholeNumber number)))
          Real number -> pure (Given (Number (FloatValue number)))
          Leaf leaf -> pure (Given (Computed leaf))
          Node _ operation parts -> do
            name <- makeStableName forced
            earlier <- lookup name . IntMap.findWithDefault [] (hashStableName name) <$> readIORef seen
            Result <$> maybe (append name operation =<< mapM visit parts) pure earlier
      append name operation inputs = do
        number <- atomicModifyIORef' steps $ \done ->
          let next = case done of
                Step latest _ _ : _ -> latest + 1
                [] -> 0
           in (Step next operation inputs : done, next)
        number <$ modifyIORef' seen (IntMap.insertWith (++) (hashStableName name) [(name, number)])
  sources <- traverse visit formulas
  ordered <- reverse <$> readIORef steps
  pure (ordered, sources)
