{-# LANGUAGE OverloadedLabels #-}
{-# LANGUAGE TypeApplications #-}

-- | Uses each of the almanac's types.
module Main (main) where

import Almanac
import qualified Almanac.Diary as Diary
import qualified Almanac.Thermometer as Thermometer
import Control.Exception (ErrorCall (..), handle, throwIO)
import Control.Monad (forM, replicateM_)
import Data.List (intercalate)
import Data.Time
import Text.Printf (printf)

shown :: UTCTime -> String
shown = take 23 . formatTime defaultTimeLocale "%Y-%m-%d %H:%M:%S.%q"

listed :: [String] -> String
listed = intercalate ", "

numbers :: ArrayOf Double -> String
numbers = unwords . map (printf "%.0f") . arrayOfElements

main :: IO ()
main = do
  printf "constants: %.2f, %d seasons\n" freezingPoint (length seasons)

  let dawn = UTCTime (fromGregorian 2031 3 1) (6.5 * 3600 + 0.25)
  diary <- newDiary
  Diary.note diary dawn 4.5
  Diary.note diary (addUTCTime nominalDay dawn) (-1.5)
  readings <- listItems =<< Diary.readings diary
  putStrLn ("iterator: " ++ listed [shown taken ++ " " ++ show degrees | Reading taken degrees <- readings])
  days <- daysFrom dawn
  replicateM_ 2 (nextItem days)
  mapM_ (putStrLn . ("endless iterator: " ++) . shown) =<< nextItem days
  putStrLn . ("callback with times: " ++) . shown =<< nextDue dawn (pure . addUTCTime 3600)

  (lowest, highest) <- Diary.extremes diary
  printf "tuple: %.1f to %.1f\n" (readingDegrees lowest) (readingDegrees highest)
  sums <- tally [("hail", 2), ("rain", 7), ("hail", 3), ("rain", 101)] Nil
  putStrLn ("pairs: " ++ listed [printf "%s %d %d" label total count | (label, total, count) <- sums])

  let kept = foldItems (\count _ -> pure (count + 1)) (0 :: Int) =<< Diary.readings diary
      state = (\open -> if open then "open" else "closed") <$> Diary.isOpen diary
  before <- within (Diary.draft diary) $ \count -> count <$ Diary.note diary dawn 9
  printf "context: %d before, kept %d\n" before =<< kept
  handle (\(ErrorCall text) -> printf "failed context: %s, kept %d\n" text =<< kept) $
    within (Diary.draft diary) $ \_ -> Diary.note diary dawn 10 >> throwIO (ErrorCall "mine")
  inside <- within (Diary.opened diary) (const state)
  printf "object as context: %s inside, %s after\n" inside =<< state

  let warden = Warden "Al" Nothing (Just (Warden "Bo" Nothing Nothing))
  Region isle [Region north [cape] (Just (Warden _ _ (Just deputy)))] _ <-
    inCapitals (Region "isle" [Region "north" [Region "cape" [] Nothing] (Just warden)] Nothing)
  printf "recursive record: %s > %s > %s, %s\n" isle north (regionName cape) (wardenName deputy)

  down <- totals [[1, 2, 3], [4, 5, 6]] Nil
  across <- totals (arrayOf @Double [2, 3] [1 .. 6]) (#along := 1 .& Nil)
  printf "typed array: %s | %s\n" (numbers down) (numbers across)
  counted <- numbered [2, 3]
  printf "axis order: %s, " (intercalate " x " (map show (arrayOfShape counted)))
  printf "element %d ends the first row\n" (arrayOfElements counted !! 2)
  printf "wet days: %d\n" =<< countWetDays [0, 200]

  [hot, cold] <- mapM newDial [30, 0]
  found <- mapM (warmest @[Thermometer]) [[upcast diary, upcast hot], [upcast diary, upcast cold], []]
  [Nothing, Just _, Nothing] <- pure (map (downcast @Diary) found)
  described <- forM found $ \each -> printf "%s %.1f" <$> Thermometer.label each <*> Thermometer.measure each
  9 <- Diary.measure diary
  putStrLn ("interface: " ++ listed described)

  let report thrown = do
        let (low, high) = tooHotErrorLimits thrown
        printf "error fields: %.1f outside %d to %d, " (tooHotErrorDegrees thrown) low high
        putStrLn ("at " ++ shown (readingTaken (tooHotErrorRejected thrown)))
  handle report (Diary.note diary dawn 99)

  printf "deprecated: %.2f\n" =<< toKelvin 1
