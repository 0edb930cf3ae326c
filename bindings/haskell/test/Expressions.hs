{-# LANGUAGE OverloadedLabels #-}
{-# LANGUAGE RankNTypes #-}
{-# LANGUAGE TypeApplications #-}

-- | Positional operators and pure formulas.
module Expressions (tests) where

import Control.Exception (try)
import Control.Monad (forM_)
import GHC.Stack (getCallStack, srcLocModule)
import Harness
import MXLoom
import qualified MXLoom.Autograd as Autograd
import qualified MXLoom.Base as Base
import MXLoom.Expr (Expr, eval, evalAll, val)
import qualified MXLoom.Expr as E
import qualified MXLoom.ND as ND
import qualified MXLoom.NDArray as NDArray
import qualified MXLoom.Op as Op
import qualified MXLoom.Predictor as Predictor
import qualified MXLoom.Sym as Sym
import qualified MXLoom.Symbol as Symbol
import Numeric (expm1, log1mexp, log1p, log1pexp)
import System.Mem (performMajorGC)

newtype Formula = Formula (forall a. Floating a => a -> a)

-- | Between them they use every method, on arrays, on numbers, and on one of each in both orders.
formulas :: [Formula]
formulas =
  [ Formula (\x -> 1 - x * 2 + 3 / x - x / 4),
    Formula (\x -> x * x - x / (x + 1) + recip x),
    Formula (\x -> 2 ** x + x ** 3 + x ** x + x ^ (5 :: Int)),
    Formula (\x -> negate x + abs (x - 0.5) * signum (0.3 - x)),
    Formula (\x -> exp x + log x + sqrt x + logBase 2 x),
    Formula (\x -> sin x + 2 * cos x + 3 * tan x + asin x + 2 * acos x + 3 * atan x),
    Formula (\x -> sinh x + 2 * cosh x + 3 * tanh x + asinh x + 2 * acosh (x + 1) + 3 * atanh x),
    Formula (\x -> log1p x + 2 * expm1 x + log1pexp x + log1pexp (x + 1000) + log1mexp (negate x)),
    Formula (\x -> x * (sqrt 2 / pi - abs (-3) * signum (2 - 5) + 2 ** 0.5 + exp 1))
  ]

-- | What a formula of one array gives as a graph.
asGraph :: (Expr Symbol -> Expr Symbol) -> NDArray -> IO NDArray
asGraph formula x = do
  graph <- eval . formula . val =<< Sym.var "data" Nil
  predictor <- newPredictor graph ([] :: [(String, NDArray)]) Nil
  Predictor.predict predictor x

tests :: [Test]
tests =
  [ ( "a formula means on arrays and in graphs what it means on numbers",
      forM_ formulas $ \(Formula formula) -> do
        let numbers = [0.125, 0.5, 0.75]
        x <- NDArray.fromList [3] numbers
        eval (formula (val x)) `shouldHold` map formula numbers
        narrow <- Op.cast #float32 x
        asGraph (\input -> formula (E.cast #float64 input)) narrow `shouldHold` map formula numbers
    ),
    ( "arithmetic broadcasts in graphs too",
      do
        x <- ND.array [[1, 3], [10, 30]] Nil
        let centered input = input - E.meanWith (#axis := 1 .& #keepdims := True .& Nil) input
        eval (centered (val x)) `shouldHold` [-1, 1, -10, 10]
        asGraph centered x `shouldHold` [-1, 1, -10, 10]
    ),
    ( "comparisons and remainders take a number on either side, or on both",
      do
        x <- val <$> ND.array [-1, 2, 5] Nil
        eval (E.greater 2 x) `shouldHold` [1, 0, 0]
        eval (E.maximum x 0 + E.minimum 3 x) `shouldHold` [-1, 4, 8]
        eval (E.modulo x 3 + E.modulo (-1) 3 * E.lesserEqual 1 1) `shouldHold` [4, 4, 4]
    ),
    ( "a shared part is computed once",
      do
        x <- ND.array [1] Nil
        eval (iterate (\y -> (y + y) / 2) (val x) !! 200) `shouldHold` [1]
        input <- Sym.var "data" Nil
        let hidden = exp (val input)
        [a, b] <- evalAll [hidden + 1, hidden * 2]
        nodes <- Symbol.listOutputs =<< Symbol.getInternals =<< Sym.group [a, b]
        length nodes `shouldBe` 4
    ),
    ( "an evaluation leaves only its result, which is new and has a gradient",
      do
        x <- ND.array [1, 2] Nil
        NDArray.attachGrad x Nil
        performMajorGC >> performMajorGC
        before <- Base.liveHandles
        y <- Autograd.record Nil (eval (E.sum (3 * val x * val x + 1)))
        after <- Base.liveHandles
        (after <= before + 1) `shouldBe` True
        NDArray.backward y Nil
        Just gradient <- NDArray.grad x
        pure gradient `shouldHold` [6, 12]
        withObject (eval (val x)) (+= 1)
        pure x `shouldHold` [1, 2]
    ),
    ( "integers stay exact, and sparse arrays sparse",
      do
        whole <- val <$> NDArray.fromList [1] [3 :: Int]
        (NDArray.toList =<< eval (whole + 2 ^ (60 :: Int))) `shouldReturn` [2 ^ (60 :: Int) + 3 :: Int]
        eval (whole / 2) `shouldHold` [1.5]
        eval (whole / (whole + 1) + sqrt whole) `shouldHold` [0.75 + sqrt 3]
        three <- ND.array [3] Nil
        asGraph (sqrt . E.cast #int32) three `shouldHold` [sqrt 3]
        sparse <- fmap val . (`NDArray.tostype` #csr) =<< ND.array [[0, 1]] Nil
        (NDArray.stype =<< eval (sparse + sparse)) `shouldReturn` #csr
    ),
    ( "a wrong formula names its cause and the place of its evaluation",
      do
        x <- val <$> ND.array [1, 2] Nil
        y <- val <$> ND.array [1, 2, 3] Nil
        failsWith @InvalidTypeError "only a number" (eval @NDArray (1 + 2))
        failsWith @InvalidTypeError "dot needs an array" (eval (E.dot x 2))
        failsWith @InvalidTypeError "concat needs an array" (eval (E.concat 0 [x, 2]))
        forM_ [x + y, E.dot x y, E.concat 3 [x, y]] $ \formula -> do
          Left thrown <- try @MXNetError (eval formula)
          map (srcLocModule . snd) (getCallStack (errorCallStack thrown)) `shouldBe` ["Expressions"]
    ),
    ( "a formula shows as its source",
      do
        x <- val <$> ND.array [1] Nil
        y <- val <$> ND.array [2] Nil
        show (E.clip 0 6 (x - (y - 1)) * exp (x ** 2) / (-2))
          `shouldBe` "clip 0.0 6.0 (x1 - (x2 - 1)) * exp (x1 ** 2) / (-2)"
        show (E.sumWith (#axis := 0 .& Nil) (E.concat 0 [x, y]))
          `shouldBe` "sumWith (#axis := 0 .& Nil) (concat 0 [x1, x2])"
    ),
    ( "positional operators chain, and a layer makes its own weights",
      do
        (ND.array [[-1, 9]] Nil >>= Op.relu >>= Op.clip 0 6 >>= Op.reshape [2]) `shouldHold` [0, 6]
        (ND.array [1, 1] Nil >>= Op.dropout 0.5) `shouldHold` [1, 1]
        net <- Sym.var "data" Nil >>= Op.fullyConnectedWith (#name := "top" .& Nil) 3
        Symbol.listArguments net `shouldReturn` ["data", "top_weight", "top_bias"]
    )
  ]
