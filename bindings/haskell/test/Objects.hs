{-# LANGUAGE OverloadedLabels #-}
{-# LANGUAGE TypeApplications #-}

-- | Assignments, base calls and copies.
module Objects (tests) where

import Harness
import MXLoom
import qualified MXLoom.Adam as Adam
import qualified MXLoom.Optimizer as Optimizer
import qualified MXLoom.SGD as SGD
import qualified MXLoom.Updater as Updater

halving :: IO SGD
halving = newSGD (#learning_rate := 1 .& #overrides := overrides .& Nil)
  where
    overrides = (Optimizer.subclass "Halving") {Optimizer.onGetLr = Just rate}
    rate :: Optimizer -> Key -> IO Double
    rate self index = inherited self >>= \base -> (/ 2) <$> Optimizer.getLr base index

tests :: [Test]
tests =
  [ ( "an override calls its base, which sees an assigned table",
      do
        sgd <- halving
        SGD.assignLrMult sgd [(0 :: Int, 0.5 :: Double)]
        SGD.getLr sgd (0 :: Int) `shouldReturn` 0.25
    ),
    ( "copies share what their originals share",
      do
        adam <- newAdam (#epsilon := 0.5 .& Nil)
        updater <- newUpdater adam
        copies <- sequence [deepCopy (adam, updater), fromBytes =<< toBytes (adam, updater)]
        Adam.setEpsilon adam 1
        mapM (Adam.epsilon . fst) copies `shouldReturn` [0.5, 0.5]
        mapM (Updater.optimizer . snd) copies `shouldReturn` map (upcast . fst) copies
        failsWith @InvalidTypeError "another type" (fromBytes @SGD =<< toBytes adam)
    ),
    ( "overrides are shared only on request",
      do
        sgd <- halving
        failsWith @InvalidTypeError "overrides" (deepCopy sgd)
        other <- deepCopySharingOverrides sgd
        SGD.setLr sgd 8
        SGD.getLr other (0 :: Int) `shouldReturn` 0.5
    )
  ]
