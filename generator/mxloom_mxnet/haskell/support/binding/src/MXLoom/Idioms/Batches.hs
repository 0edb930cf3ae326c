{-# LANGUAGE FlexibleContexts #-}
{-# LANGUAGE MonoLocalBinds #-}
{-# LANGUAGE TypeApplications #-}

-- | Loops over an epoch.
module MXLoom.Idioms.Batches
  ( foldBatches,
    forBatches_,
  )
where

import qualified MXLoom.Internal.Call as Call
import MXLoom.Internal.Vocabulary

-- | Resets an iterator, and folds over the batches of one epoch.
foldBatches ::
  (HasCallStack, Accepts DataIter self) => self -> a -> (a -> DataBatch -> IO a) -> IO a
foldBatches self initial step = do
  () <- Call.run "DataIter.reset" receiver
  loop initial
  where
    receiver = [Call.encode @DataIter self]
    loop state = do
      batch <- state `seq` Call.run "DataIter.next" receiver
      maybe (pure state) (\found -> step state found >>= loop) batch

-- | Resets an iterator, and runs an action on each batch of one epoch.
forBatches_ :: (HasCallStack, Accepts DataIter self) => self -> (DataBatch -> IO ()) -> IO ()
forBatches_ self = foldBatches self () . const
