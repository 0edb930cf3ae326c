{-# LANGUAGE FlexibleContexts #-}
{-# LANGUAGE FlexibleInstances #-}
{-# LANGUAGE MultiParamTypeClasses #-}
{-# LANGUAGE TypeFamilies #-}
{-# LANGUAGE UndecidableInstances #-}
{-# OPTIONS_GHC -Wno-orphans #-}

-- | Between times and the text in which they cross the ABI.
module MXLoom.Internal.Timestamps (UTCTime) where

import Data.Time (UTCTime, zonedTimeToUTC)
import Data.Time.Format.ISO8601 (iso8601ParseM, iso8601Show)
import MXLoom.Internal.Decode
import MXLoom.Internal.Encode
import MXLoom.Internal.Value

instance a ~ UTCTime => Accepts UTCTime a where encode = StringValue . iso8601Show

instance FromValue UTCTime where
  decode (StringValue text) = zonedTimeToUTC <$> iso8601ParseM text
  decode _ = Nothing
