{-# OPTIONS_GHC -Wno-orphans #-}

module Driver.Timestamps (readUTCTime) where

import Data.Time (UTCTime)
import Data.Time.Clock.POSIX (posixSecondsToUTCTime, utcTimeToPOSIXSeconds)
import Driver.Json
import Driver.Reading
import Driver.Server
import Driver.Writing

readUTCTime :: Reader UTCTime
readUTCTime _ (Plain json)
  | Whole microseconds <- member "time" json = Just (posixSecondsToUTCTime (fromIntegral microseconds / 1000000))
readUTCTime _ _ = Nothing

instance Writable UTCTime where
  write _ time = pure (Members [("time", Whole (floor (utcTimeToPOSIXSeconds time * 1000000)))])
