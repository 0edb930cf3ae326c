{-# LANGUAGE DeriveTraversable #-}
{-# LANGUAGE OverloadedLabels #-}

-- | Operators that are written in Haskell, as typed records. Import this module qualified.
--
-- The types @input@ and @output@ say how many arrays an operator takes and gives. Use 'Single',
-- 'Pair', 'Triple', a list, or a record of your own that derives 'Traversable'. An operator with
-- auxiliary states needs the overrides of "MXLoom.CustomOpProp" instead.
module MXLoom.Custom
  ( Operator (..),
    Gradient (..),
    operator,
    Registered,
    register,
    apply,
    applyNamed,
    Single (..),
    Pair (..),
    Triple (..),
  )
where

import Control.Exception (throwIO)
import Control.Monad (forM_)
import Data.Foldable (toList)
import Data.Maybe (fromMaybe, listToMaybe)
import Data.Traversable (mapAccumL)
import GHC.Stack (HasCallStack)
import qualified MXLoom.CustomOp as CustomOp
import qualified MXLoom.CustomOpProp as CustomOpProp
import MXLoom.Idioms.Tensor
import MXLoom.Internal.Args
import MXLoom.Internal.Classes (CustomOp, CustomOpProp, NDArray)
import MXLoom.Internal.Enums (DType (..), GradReq)
import MXLoom.Internal.Errors (failure)
import MXLoom.Internal.Types
import MXLoom.Internal.Value
import qualified MXLoom.Operator as Operator
import MXLoom.Topics.Custom

-- | One input or output.
newtype Single a = Single a
  deriving (Eq, Show, Functor, Foldable, Traversable)

-- | Two inputs or outputs.
data Pair a = Pair a a
  deriving (Eq, Show, Functor, Foldable, Traversable)

-- | Three inputs or outputs.
data Triple a = Triple a a a
  deriving (Eq, Show, Functor, Foldable, Traversable)

-- | The definition of an operator.
data Operator input output = Operator
  { inputNames :: input String,
    outputNames :: output String,
    -- | Computes the outputs.
    forward :: input NDArray -> IO (output NDArray),
    gradient :: Gradient input output,
    -- | Completes the shapes of the inputs, where an unknown one is empty, and gives the outputs'.
    shapes :: input Shape -> (input Shape, output Shape),
    -- | The dtypes of the outputs.
    dtypes :: input DType -> output DType
  }

-- | Computes the gradient of each input. 'Nothing' stands for zeros.
data Gradient input output
  = -- | From the inputs, the outputs and the gradients of the outputs.
    Backward (input NDArray -> output NDArray -> output NDArray -> IO (input (Maybe NDArray)))
  | -- | From the inputs and the outputs alone, for an operator at the top of a network.
    Loss (input NDArray -> output NDArray -> IO (input (Maybe NDArray)))
  | -- | All gradients are zero.
    NoGradient

-- | An operator whose outputs and unknown inputs have the shape and the dtype of the first input.
operator ::
  (Traversable input, Functor output) =>
  input String ->
  output String ->
  (input NDArray -> IO (output NDArray)) ->
  Gradient input output ->
  Operator input output
operator inputs outputs compute differentiate =
  Operator inputs outputs compute differentiate likeFirst ((<$ outputs) . first DTypeFloat32)
  where
    likeFirst given =
      let shape = first [] given
       in (fmap (\own -> if null own then shape else own) given, shape <$ outputs)
    first fallback = fromMaybe fallback . listToMaybe . toList

-- | An operator that the runtime knows by a name.
data Registered input output = Registered String (input String) (output String)

instance Show (Registered input output) where
  show (Registered name _ _) = "<custom operator " ++ name ++ ">"

-- | Makes an operator available under a name. A saved graph holds only that name, so a program
-- that loads the graph must register the operator too.
register ::
  (HasCallStack, Traversable input, Traversable output) =>
  String ->
  Operator input output ->
  IO (Registered input output)
register name definition = do
  Operator.register name (const (description name definition))
  pure (Registered name (inputNames definition) (outputNames definition))

-- | Runs the operator on arrays, or makes its node in a graph.
apply ::
  (HasCallStack, Tensor t, Traversable input, Traversable output) =>
  Registered input output ->
  input t ->
  IO (output t)
apply = applyAs Omitted

-- | Also names the node.
applyNamed ::
  (HasCallStack, Tensor t, Traversable input, Traversable output) =>
  String ->
  Registered input output ->
  input t ->
  IO (output t)
applyNamed = applyAs . StringValue

applyAs ::
  (HasCallStack, Tensor t, Traversable input, Traversable output) =>
  Value ->
  Registered input output ->
  input t ->
  IO (output t)
applyAs node (Registered name inputs outputs) given = do
  checked <- arrange name inputs (toList given)
  arrange name outputs =<< operateCustom name node checked

description ::
  (Traversable input, Traversable output) => String -> Operator input output -> IO CustomOpProp
description name definition =
  newCustomOpProp (#need_top_grad := needsTopGradient .& #overrides := methods .& Nil)
  where
    needsTopGradient = case gradient definition of
      Backward _ -> True
      _ -> False
    methods =
      (CustomOpProp.subclass name)
        { CustomOpProp.onListArguments = Just $ \_ -> pure (toList (inputNames definition)),
          CustomOpProp.onListOutputs = Just $ \_ -> pure (toList (outputNames definition)),
          CustomOpProp.onInferShape = Just $ \_ given -> do
            (inputs, outputs) <- shapes definition <$> arrange name (inputNames definition) given
            pure (InferredShapes (Just (toList inputs)) (Just (toList outputs)) (Just [])),
          CustomOpProp.onInferType = Just $ \_ given -> do
            outputs <- dtypes definition <$> arrange name (inputNames definition) given
            pure (InferredTypes (Just given) (Just (toList outputs)) (Just [])),
          CustomOpProp.onCreateOperator = Just $ \_ _ _ _ -> computation name definition
        }

computation ::
  (Traversable input, Traversable output) => String -> Operator input output -> IO CustomOp
computation name definition = newCustomOp (#overrides := methods .& Nil)
  where
    inputs = arrange name (inputNames definition)
    outputs = arrange name (outputNames definition)
    methods =
      (CustomOp.subclass name)
        { CustomOp.onForward = Just $ \self _ requests given targets _ -> do
            results <- forward definition =<< inputs given
            write self requests targets . map Just . toList =<< outputs (toList results),
          CustomOp.onBackward = Just $ \self requests incoming given results targets _ -> do
            (xs, ys) <- (,) <$> inputs given <*> outputs results
            gradients <- case gradient definition of
              Backward compute -> compute xs ys =<< outputs incoming
              Loss compute -> compute xs ys
              NoGradient -> pure (Nothing <$ xs)
            write self requests targets . toList =<< arrange name (inputNames definition) (toList gradients)
        }

write :: CustomOp -> [GradReq] -> [NDArray] -> [Maybe NDArray] -> IO ()
write self requests targets values =
  forM_ (zip3 targets requests values) $ \(target, request, value) ->
    CustomOp.assign self target request (maybe (AssignableInt 0) AssignableNDArray value)

-- | Puts items in the places of the names.
arrange :: (HasCallStack, Traversable f) => String -> f String -> [a] -> IO (f a)
arrange name names items = case mapAccumL next items names of
  ([], placed) | Just arranged <- sequence placed -> pure arranged
  _ -> mismatch
  where
    next rest _ = (drop 1 rest, listToMaybe rest)
    mismatch =
      throwIO . failure "value" . concat $
        [name, " needs a value for each of ", show (toList names), ", but has ", show (length items)]
