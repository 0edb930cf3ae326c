{-# LANGUAGE DeriveTraversable #-}
{-# LANGUAGE OverloadedLabels #-}
{-# LANGUAGE TypeApplications #-}

-- | Typed options and custom operators, how values show, and the brackets.
module Records (tests) where

import Control.Exception (throwIO)
import Control.Monad (forM_, replicateM)
import Data.IORef
import Harness
import MXLoom
import qualified MXLoom.Adam as Adam
import qualified MXLoom.Autograd as Autograd
import MXLoom.Bracket
import MXLoom.Custom (Pair (..), Single (..))
import qualified MXLoom.Custom as Custom
import qualified MXLoom.EvalMetric as EvalMetric
import MXLoom.Expr (eval, evalAll, val)
import qualified MXLoom.MXRecordIO as MXRecordIO
import qualified MXLoom.Metric as Metric
import qualified MXLoom.Module as Module
import qualified MXLoom.ND as ND
import qualified MXLoom.NDArray as NDArray
import qualified MXLoom.Op as Op
import qualified MXLoom.Optimizer as Optimizer
import MXLoom.Options
import qualified MXLoom.Sym as Sym
import qualified MXLoom.Symbol as Symbol

-- | A module for batches of four, whose weights are all 2.
bound :: IO Module
bound = do
  net <- Sym.var "data" Nil >>= Op.fullyConnectedWith (#no_bias := True .& Nil) 1
  model <- newModule net (#label_names := Nothing .& Nil)
  Module.bind model [("data", [4, 1])] Nil
  model <$ Module.initParams model (#initializer := constantOptions (AssignableInt 2) .& Nil)

data Polar a = Polar {radius :: a, angle :: a}
  deriving (Functor, Foldable, Traversable)

-- | The coordinates of points, with a gradient for the radius alone.
cartesian :: Custom.Operator Polar Pair
cartesian = Custom.operator (Polar "radius" "angle") (Pair "x" "y") forward (Custom.Backward backward)
  where
    forward (Polar r a) = evalAll (Pair (val r * cos (val a)) (val r * sin (val a)))
    backward inputs _ (Pair dx dy) = do
      let a = val (angle inputs)
      slope <- eval (val dx * cos a + val dy * sin a)
      pure Polar {radius = Just slope, angle = Nothing}

tests :: [Test]
tests =
  [ ( "a module fills in the options that are left out, and only those",
      forM_ [(Nothing, 0.25), (Just 1, 1)] $ \(given, used) -> do
        model <- bound
        Module.initOptimizer model (#optimizer := sgdOptions {sgdRescaleGrad = given} .& Nil)
        Just optimizer <- Module.optimizer model
        Optimizer.rescaleGrad optimizer `shouldReturn` used
        ModelParams [(_, weight)] _ <- Module.getParams model
        pure weight `shouldHold` [2]
    ),
    ( "options make objects of their own class, alone or in a list",
      do
        adam <- create adamOptions {adamBeta1 = 0.5}
        mapM ($ adam) [Adam.beta1, Adam.beta2, Adam.learningRate] `shouldReturn` [0.5, 0.999, 0.001]
        both <- Metric.create [someOptions maeOptions, someOptions f1Options {f1Name = Just "f"}] Nil
        values <- EvalMetric.getNameValue both
        map namedValueName values `shouldBe` ["mae", "f"]
    ),
    ( "wrong options name the setting",
      do
        model <- bound
        failsWith @InvalidValueError "momentum" . Module.initOptimizer model $
          #optimizer := sgdOptions .& #optimizer_params := [("momentum", 0.5)] .& Nil
        failsWith @MXNetError "magnitude" . Module.initParams model $
          #initializer := xavierOptions {xavierMagnitude = -1} .& #force_init := True .& Nil
    ),
    ( "a typed custom operator has several inputs and outputs, on arrays and in graphs",
      do
        converter <- Custom.register "cartesian" cartesian
        inputs <- traverse (`ND.array` Nil) (Polar [2] [pi / 6])
        forM_ inputs (`NDArray.attachGrad` Nil)
        Pair x y <- Autograd.record Nil (Custom.apply converter inputs)
        pure x `shouldHold` [sqrt 3]
        NDArray.backward y Nil
        Polar (Just dr) (Just da) <- traverse NDArray.grad inputs
        Op.concat 0 [y, dr, da] `shouldHold` [1, 0.5, 0]
        nodes <- Custom.applyNamed "p" converter =<< traverse (`Sym.var` Nil) (Polar "r" "a")
        traverse Symbol.listOutputs nodes `shouldReturn` Pair ["p_x"] ["p_y"]
    ),
    ( "a custom operator's mistakes and exceptions reach its caller",
      do
        x <- ND.ones [1] Nil
        let defined forward = Custom.operator ["a", "b"] ["c"] forward Custom.NoGradient
        twice <- Custom.register "twice" (defined pure)
        failsWith @InvalidValueError "[\"a\",\"b\"], but has 1" (Custom.apply twice [x])
        failsWith @InvalidValueError "[\"c\"], but has 2" (Custom.apply twice [x, x])
        throwsBack $ \thrown -> do
          failing <- Custom.register "failing" (defined (const (throwIO thrown)))
          Custom.apply failing [x, x]
    ),
    ( "a custom loss needs no gradient from above",
      do
        pull <-
          Custom.register "pull" . Custom.operator (Single "data") (Single "output") pure . Custom.Loss $
            \(Single x) _ -> Single . Just <$> eval (val x - 5)
        x <- ND.array [1, 2] Nil
        NDArray.attachGrad x Nil
        Single y <- Autograd.record Nil (Custom.apply pull (Single x))
        NDArray.backward y Nil
        Just gradient <- NDArray.grad x
        pure gradient `shouldHold` [-4, -3]
    ),
    ( "values that hold functions or anything at all can be shown",
      do
        show (Just (InitializerLikeInitFunction (\_ _ -> pure ())))
          `shouldBe` "Just (InitializerLikeInitFunction <function>)"
        show [toAny "a", toAny [-1.5], toAny True] `shouldBe` "[\"a\",[-1.5],True]"
        show (hostArrayFromList @Float [1, 2] [1, 2]) `shouldBe` "hostArrayFromList @Float [1,2] [1.0,2.0]"
        show (customMetricOptions (\_ _ -> fail "unused"))
          `shouldContain` "CustomMetricOptions {customMetricFeval = <function>, customMetricName ="
    ),
    ( "a bracket closes its file after an exception",
      withFolder $ \folder -> do
        other <- newIORef Nothing
        throwsBack $ \thrown -> withOpen (newMXRecordIO (folder ++ "/a.rec") #w) $ \file -> do
          writeIORef other . Just =<< inherited file
          throwIO thrown
        (traverse MXRecordIO.isOpen =<< readIORef other) `shouldReturn` Just False
    ),
    ( "brackets release all but their results",
      do
        inner <- newIORef []
        kept <- keepingAll $ do
          arrays <- replicateM 3 (ND.ones [1] Nil)
          take 2 arrays <$ writeIORef inner (drop 2 arrays)
        used <- withObjects (replicateM 2 (ND.ones [1] Nil)) pure
        Op.addN kept `shouldHold` [2]
        released <- (used ++) <$> readIORef inner
        map show released `shouldBe` replicate 3 "<disposed>"
    ),
    ( "a log handler lasts for its action",
      do
        model <- bound
        let warn = Module.bind model [("data", [4, 1])] Nil
        seen <- newIORef (0 :: Int)
        outer <- warningsOf $ do
          withLogHandler (\_ _ -> modifyIORef seen succ) (warn >> warn)
          warn
        length outer `shouldBe` 1
        readIORef seen `shouldReturn` 2
    )
  ]
