-- Every call runs this, so it is optimized even when the rest is not.
{-# OPTIONS_GHC -O -fno-ignore-interface-pragmas #-}

-- | Lays values out in memory as the C ABI has them, and reads them back.
module MXLoom.Internal.Marshal
  ( slotSize,
    withValues,
    withText,
    peekValue,
    peekValues,
  )
where

import Control.Exception (evaluate, onException, throwIO)
import Control.Monad (join, when)
import Data.ByteString (ByteString)
import qualified Data.ByteString as Bytes
import qualified Data.ByteString.Builder as Builder
import qualified Data.ByteString.Char8 as Char8
import Data.ByteString.Internal (c2w)
import qualified Data.ByteString.Internal as Bytes (toForeignPtr)
import qualified Data.ByteString.Lazy as Lazy
import Data.Char (isAscii, ord)
import Data.IORef
import Data.Int (Int32)
import Data.Word (Word8)
import Foreign.C.String (CString)
import Foreign.ForeignPtr
import Foreign.ForeignPtr.Unsafe (unsafeForeignPtrToPtr)
import Foreign.Marshal.Alloc (allocaBytes)
import Foreign.Ptr (Ptr, plusPtr)
import Foreign.StablePtr
import Foreign.Storable (Storable, peekByteOff, pokeByteOff)
import GHC.Foreign (peekCStringLen)
import GHC.IO.Encoding.Failure (CodingFailureMode (RoundtripFailure))
import GHC.IO.Encoding.UTF8 (mkUTF8)
import GHC.Stack (HasCallStack)
import MXLoom.Internal.Errors (failure)
import MXLoom.Internal.HostArray
import MXLoom.Internal.Lifetime (adopt)
import MXLoom.Internal.Native
import MXLoom.Internal.Object
import MXLoom.Internal.Value

-- | In the order of the ABI's codes.
data Tag
  = DefaultTag
  | NoneTag
  | BoolTag
  | IntTag
  | FloatTag
  | StringTag
  | BytesTag
  | ListTag
  | MapTag
  | ObjectTag
  | ArrayTag
  | HostValueTag
  | HostObjectTag
  deriving (Enum)

slotSize, detailOffset, sizeOffset, payloadOffset :: Int
slotSize = 24
detailOffset = 4
sizeOffset = 8
payloadOffset = 16

-- | Marshals values for an action. It must pass them to the runtime, which frees the host values.
withValues :: HasCallStack => Native -> [Value] -> (Ptr Slot -> IO a) -> IO a
withValues native values action = do
  keepAlive <- newIORef (pure ())
  hosted <- newIORef []
  let hold :: ForeignPtr a -> IO (Ptr a)
      hold memory = do
        modifyIORef keepAlive (touchForeignPtr memory >>)
        pure (unsafeForeignPtrToPtr memory)

      writeAll items = do
        slots <- hold =<< mallocForeignPtrBytes (slotSize * length items)
        slots <$ writeFrom slots items

      writeFrom _ [] = pure ()
      writeFrom slot (item : rest) = write slot item >> (writeFrom $! slot `plusPtr` slotSize) rest

      write slot value = case value of
        Omitted -> pokeSlot slot DefaultTag 0 0 (0 :: Int)
        NoneValue -> pokeSlot slot NoneTag 0 0 (0 :: Int)
        BoolValue truth -> pokeSlot slot BoolTag 0 0 (fromEnum truth)
        IntValue number -> pokeSlot slot IntTag 0 0 number
        FloatValue number -> pokeSlot slot FloatTag 0 0 number
        StringValue text -> writeBytes StringTag (utf8 text)
        BytesValue bytes -> writeBytes BytesTag bytes
        ListValue items -> pokeSlot slot ListTag 0 (length items) =<< writeAll items
        TupleValue items -> pokeSlot slot ListTag 1 (length items) =<< writeAll items
        MapValue pairs ->
          pokeSlot slot MapTag 0 (length pairs) =<< writeAll (concat [[k, v] | (k, v) <- pairs])
        ArrayValue (HostArray kind shape bytes) ->
          pokeSlot slot ArrayTag (fromIntegral (fromEnum kind)) 2
            =<< writeAll [ListValue (map IntValue shape), BytesValue bytes]
        ObjectValue object -> do
          disposed <- readIORef (objectDisposed object)
          when disposed $ throwIO (failure "value" "an object was used after it was disposed of")
          _ <- hold (objectCount object)
          pokeSlot slot ObjectTag 0 0 (objectHandle object)
        ClosureValue _ -> writeHosted
        ExceptionValue _ -> writeHosted
        RecipeValue _ _ construct -> write slot =<< construct
        where
          writeBytes tag bytes = do
            (buffer, offset, size) <- evaluate (Bytes.toForeignPtr bytes)
            start <- hold =<< if size == 0 then mallocForeignPtrBytes 1 else pure buffer
            pokeSlot slot tag 0 size (start `plusPtr` offset)
          writeHosted = do
            context <- newStablePtr =<< newIORef value
            modifyIORef hosted (context :)
            pokeSlot slot HostValueTag (nativeHost native) 0 context

  slots <- writeAll values `onException` (readIORef hosted >>= mapM_ freeStablePtr)
  action slots <* join (readIORef keepAlive)

pokeSlot :: Storable a => Ptr Slot -> Tag -> Int32 -> Int -> a -> IO ()
pokeSlot slot tag detail size payload = do
  pokeByteOff slot 0 (fromIntegral (fromEnum tag) :: Int32)
  pokeByteOff slot detailOffset detail
  pokeByteOff slot sizeOffset size
  pokeByteOff slot payloadOffset payload

withText :: String -> (CString -> IO a) -> IO a
withText text action = allocaBytes room $ \buffer ->
  -- One pass suffices for a function's key, which is short and ASCII.
  let write at [] = pokeByteOff buffer at (0 :: Word8) >> action buffer
      write at (c : rest)
        | isAscii c && at + 1 < room = pokeByteOff buffer at (c2w c) >> write (at + 1) rest
        | otherwise = Bytes.useAsCString (utf8 text) action
   in write 0 text
  where
    room = 64

utf8 :: String -> ByteString
utf8 text
  | all isAscii text = Char8.pack text
  | otherwise = Lazy.toStrict (Builder.toLazyByteString (foldMap character text))
  where
    -- GHC keeps the bytes of a path that the locale cannot decode in this range.
    character c
      | '\xDC80' <= c && c <= '\xDCFF' = Builder.word8 (fromIntegral (ord c))
      | otherwise = Builder.charUtf8 c

-- | Copies a value, and takes ownership of its handles.
peekValue :: Native -> Ptr Slot -> IO Value
peekValue native slot = do
  tag <- peekByteOff slot 0 :: IO Int32
  detail <- peekByteOff slot detailOffset
  size <- peekByteOff slot sizeOffset
  let payload :: Storable a => IO a
      payload = peekByteOff slot payloadOffset
      items count = payload >>= peekValues native count
  case toEnum (fromIntegral tag) of
    DefaultTag -> pure NoneValue
    NoneTag -> pure NoneValue
    BoolTag -> BoolValue . (/= (0 :: Int)) <$> payload
    IntTag -> IntValue <$> payload
    FloatTag -> FloatValue <$> payload
    StringTag -> do
      start <- payload
      StringValue <$> peekCStringLen (mkUTF8 RoundtripFailure) (start, size)
    BytesTag -> do
      start <- payload
      BytesValue <$> Bytes.packCStringLen (start, size)
    ListTag -> ListValue <$> items size
    MapTag -> MapValue . pairUp <$> items (2 * size)
    ObjectTag -> do
      handle <- payload
      ObjectValue <$> adopt native handle detail size
    ArrayTag -> do
      [ListValue shape, BytesValue bytes] <- items size
      pure (ArrayValue (HostArray (toEnum (fromIntegral detail)) [n | IntValue n <- shape] bytes))
    HostValueTag
      | detail == nativeHost native -> readIORef =<< deRefStablePtr =<< payload
      | otherwise -> pure NoneValue
    HostObjectTag -> do
      object : _ <- items size
      pure object
  where
    pairUp (key : value : rest) = (key, value) : pairUp rest
    pairUp _ = []

peekValues :: Native -> Int -> Ptr Slot -> IO [Value]
peekValues native count slots =
  mapM (peekValue native . plusPtr slots . (* slotSize)) [0 .. count - 1]
