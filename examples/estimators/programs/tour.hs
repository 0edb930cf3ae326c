{-# LANGUAGE OverloadedLabels #-}
{-# LANGUAGE ScopedTypeVariables #-}

import Control.Exception (handle)
import Control.Monad (void)
import Learn
import qualified Learn.Classifier as Classifier
import qualified Learn.Regressor as Regressor
import Text.Printf (printf)

main :: IO ()
main = do
  Dataset samples labels _ names <- loadIris
  scaler <- newStandardScaler Nil
  classifier <- newLogisticRegression (#strength := 10 .& Nil)
  model <- makePipeline [StepTransformer (upcast scaler), StepClassifier (upcast classifier)]
  Classifier.fit model samples labels
  printf "accuracy %.2f\n" =<< Classifier.score model samples labels
  [label] <- arrayOfElements <$> Classifier.predict model [[5.0, 3.4, 1.5, 0.2 :: Double]]
  putStrLn (names !! fromIntegral label)
  ridge <- newRidge Nil
  handle (\(_ :: NotFittedError) -> putStrLn "not fitted") (void (Regressor.predict ridge samples))
