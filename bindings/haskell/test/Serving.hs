{-# LANGUAGE OverloadedLabels #-}

-- | The predictor, which the driver protocol does not have.
module Serving (tests) where

import Control.Monad (forM_)
import qualified Data.ByteString as Bytes
import Harness
import MXLoom
import qualified MXLoom.Model as Model
import qualified MXLoom.ND as ND
import qualified MXLoom.NDArray as NDArray
import qualified MXLoom.Predictor as Predictor
import qualified MXLoom.Sym as Sym

tests :: [Test]
tests =
  [ ( "each way to make a predictor takes its names and its context",
      withFolder $ \folder -> do
        x <- Sym.var "x" Nil
        net <- Sym.var "w" Nil .* x .+ Sym.var "s" Nil
        [w, s, input] <- mapM (\number -> ND.full [1] (number :: Double) Nil) [2, 1, 5]
        second <- cpu 1
        Model.saveCheckpoint (folder ++ "/net") 2 (#symbol := net .& #arg_params := [("w", w)] .& #aux_params := [("s", s)] .& Nil)
        [graph, values] <- mapM (Bytes.readFile . (folder ++)) ["/net-symbol.json", "/net-0002.params"]
        predictors <-
          sequence
            [ newPredictor net [("w", w)] (#aux_params := [("s", s)] .& #input_names := "x" .& #ctx := second .& Nil),
              Predictor.load (folder ++ "/net") (#epoch := 2 .& #input_names := "x" .& #ctx := second .& Nil),
              Predictor.fromBytes graph values (#input_names := "x" .& #ctx := second .& Nil)
            ]
        forM_ predictors $ \predictor -> do
          Predictor.inputNames predictor `shouldReturn` ["x"]
          length <$> Predictor.outputNames predictor `shouldReturn` 1
          [output] <- Predictor.predictMany predictor [("x", input)]
          pure output `shouldHold` [11]
          NDArray.context output `shouldReturn` second
    )
  ]
